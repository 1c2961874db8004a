import type { Span } from "./changes.ts";

export interface Turn extends Span {
  /** Whose it is, in the words that the judge read. */
  heading: string;
  kind: "policy" | "call" | "result" | "unverified" | "other";
}

/** Invisible, and trimmed like a space. */
const filler = "\uFEFF";

/** Blanks the ">" that `show` puts before each line, and keeps every offset. */
export const unquoted = (shown: string): string => shown.replaceAll("\n> ", `\n${filler}${filler}`);
export const withoutFiller = (text: string): string => text.replaceAll(filler, "");

function kindOf(heading: string): Turn["kind"] {
  if (heading === "assistant") return "policy";
  if (heading.startsWith("unverified ")) return "unverified";
  if (/^(result of|error from) /.test(heading)) return "result";
  return /^[\w.:-]+, call \d/.test(heading) ? "call" : "other";
}

/** The turns of what `show` wrote. Only a heading starts a line with "[", and a kept text may end inside one. */
export function turnsIn(shown: string): Turn[] {
  const headings = [...shown.matchAll(/(?:^|\n)\[([^\]\n]*)\]?/g)];
  return headings.map(({ 0: line, 1: heading = "", index }, place) => {
    const end = headings[place + 1]?.index ?? shown.length;
    return { heading, kind: kindOf(heading), start: Math.min(end, index + line.length + 1), end };
  });
}
