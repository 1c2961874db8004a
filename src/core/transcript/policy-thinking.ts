import { Problem } from "../problem.ts";
import { withoutTemplateTokens } from "./chat-templates.ts";
import type { FlatTurn } from "./flat-text.ts";
import { anyClosing, thinkingMarkers } from "./thinking-markers.ts";

/** `auto` drops a thinking block that opens a turn; `prefilled` says that the template opened one. */
export type Thinking = "auto" | "prefilled" | "none";

const families = Object.values(thinkingMarkers);

/** A template puts the marker at the start of the assistant's turn or of a line, unlike a user who asks about it. */
export function opensThinking(prompt: string): boolean {
  const end = prompt.trimEnd().slice(-80);
  return families.some(
    ({ opening }) => end.endsWith(opening) && /(^|\n|[>\]]|assistant:?) ?$/i.test(end.slice(0, -opening.length)),
  );
}

/** Where the thinking that opens a text closes, or else 0. Harmony's is a turn of its own, so this is not for it. */
export function thinkingEnd(text: string, isOpen: boolean): number {
  const closing = isOpen ? anyClosing : families.find(({ opening }) => text.trimStart().startsWith(opening))?.closing;
  return closing && !text.includes("<|channel|>") ? Math.max(0, text.search(closing)) : 0;
}

/** Splits a turn where its opening thinking ends. Thinking that never closes leaves no answer. */
export function splitThinking(
  { pieces, channel }: FlatTurn,
  isOpen: boolean,
): { thought: FlatTurn["pieces"]; said: FlatTurn["pieces"]; isOpen: boolean } {
  const start = typeof pieces[0] === "string" ? withoutTemplateTokens(pieces[0].trimStart().slice(0, 256)) : "";
  const opened = families.find(({ opening }) => start.startsWith(opening));
  const implied = channel === "analysis" ? thinkingMarkers.harmony?.closing : isOpen && !channel && anyClosing;
  const closing = implied || opened?.closing;
  if (!closing) return { thought: [], said: pieces, isOpen: false };
  for (const [index, piece] of pieces.entries()) {
    const end = typeof piece === "string" && closing.exec(piece);
    if (!end) continue;
    const said = [piece.slice(end.index + end[0].length), ...pieces.slice(index + 1)];
    return { thought: pieces.slice(0, index), said, isOpen: false };
  }
  return { thought: pieces, said: [], isOpen: true };
}

/** The sign of a template that opened the thinking block itself. */
export function hasLoneClosingTag(text: string): boolean {
  return (
    anyClosing.test(text) && families.some(({ opening, closing }) => closing.test(text) && !text.includes(opening))
  );
}

/** Counts only responses whose caller has not said where thinking starts. */
export interface ThinkingCounts {
  responses: number;
  loneClosingTags: number;
}

/** Fewer than this many could be a policy's stray tags. */
const fewestLoneTags = 3;

export function refuseUnclearThinking({ responses, loneClosingTags }: ThinkingCounts): void {
  if (loneClosingTags < fewestLoneTags || loneClosingTags <= responses / 2) return;
  const finding = `${Math.round(loneClosingTags)} of the last ${Math.round(responses)} responses have a marker that closes thinking, as </think> does, with none that opens it.`;
  const advice =
    'If your chat template opens the thinking block, send thinking: "prefilled". To grade it all, send "none".';
  throw new Problem("thinking_unclear", `${finding} ${advice}`, ["thinking"]);
}
