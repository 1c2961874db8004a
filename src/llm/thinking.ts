import { isEscaped } from "../core/json-limits.ts";
import { type ThinkingMarkers, thinkingMarkers } from "../core/transcript/thinking-markers.ts";

const families = Object.values(thinkingMarkers);

/**
 * A server with no reasoning parser leaves the thinking in front of the reply. Thinking that never closes leaves nothing.
 * A closing marker that is in `suspect` closes nothing: quoted, it would make the judge's own verdict pass for thinking.
 */
export function withoutThinking(reply: string, suspect: string): string {
  const opened = families.find(({ opening }) => reply.startsWith(opening));
  const closed = (opened ? [opened] : families).filter((each) => each.closing.test(reply) && !isIn(suspect, each));
  if (closed.length === 0) return opened ? "" : reply;

  const outside = blankLastObject(reply);
  let answer = opened ? "" : reply;
  let latest = 0;
  for (const { closing, ending } of closed) {
    for (const { index, 0: marker } of outside.matchAll(new RegExp(closing, "g"))) {
      if (index < latest) continue;
      latest = index + marker.length;
      answer = reply.slice(latest, ending && reply.endsWith(ending) ? -ending.length : undefined);
    }
  }
  answer = answer.trim();
  return families.some(({ opening }) => answer.startsWith(opening)) ? "" : answer;
}

/** A judge that quotes a marker may tidy its spaces, escapes and case. */
function isIn(text: string, { closing }: ThinkingMarkers): boolean {
  return new RegExp(closing, "i").test(text.replace(/[\s\\\p{Cf}]+/gu, ""));
}

/** Hides the markers in the last object's strings. It reads backwards, since quotes in thinking need not pair up. */
function blankLastObject(text: string): string {
  const end = text.lastIndexOf("}") + 1;
  let depth = 0;
  let inString = false;
  for (let at = end - 1; at >= 0; at--) {
    const character = text[at];
    if (character === '"' && !isEscaped(text, at)) inString = !inString;
    if (inString) continue;
    if (character === "}") depth += 1;
    if (character === "{" && --depth === 0) return text.slice(0, at).padEnd(end) + text.slice(end);
  }
  return text;
}
