import { Problem } from "../problem.ts";
import type { Message } from "./conversation.ts";

/** `auto` drops a thinking block that opens the response; `prefilled` says that the template opened one. */
export type Thinking = "auto" | "prefilled" | "none";

/** Only known tokens: a pattern for anything like `<|…|>` would let a policy hide words inside one. */
const templateTokens = new RegExp(
  [
    /<\|im_start\|>(?:assistant\n)?|<\|(?:im_end|im_sep|endoftext|end)\|>/,
    /<\|start_header_id\|>assistant<\|end_header_id\|>/,
    /<\|(?:begin_of_text|end_of_text|eot_id|eom_id|start_header_id|end_header_id|finetune_right_pad_id)\|>/,
    /<start_of_turn>(?:model\n)?|<(?:end_of_turn|bos|eos|pad)>/,
    /<｜(?:begin▁of▁sentence|end▁of▁sentence|▁pad▁|User|Assistant)｜>/,
    /<\/s>(?=\s*$)/,
  ]
    .map((family) => family.source)
    .join("|"),
  "g",
);

const opening = "<think>";
const closing = "</think>";

export function withoutTemplateTokens(text: string): string {
  return text.replace(templateTokens, "").trim();
}

/** A template puts the tag at the start of the assistant's turn or of a line, unlike a user who asks about it. */
export function opensThinking(prompt: string): boolean {
  return /(^|\n|[>\]]|assistant:) ?<think>$/i.test(prompt.trimEnd().slice(-40));
}

/** The text after the thinking. Thinking that never closes leaves no answer. */
function afterThinking(text: string, thinking: Thinking): string {
  if (thinking === "none" || (thinking === "auto" && !text.startsWith(opening))) return text;
  const end = text.indexOf(closing);
  return end < 0 ? "" : text.slice(end + closing.length).trim();
}

/** What the policy wrote: its turns in a response, less the prompt where a trainer repeats it in front. */
export function policyTurns(response: Message[], prompt: Message[]): string[] {
  const repeatsPrompt = prompt.every(
    ({ role, content }, index) => response[index]?.role === role && response[index]?.content === content,
  );
  return response
    .slice(repeatsPrompt ? prompt.length : 0)
    .filter(({ role }) => role === "assistant")
    .map(({ content }) => withoutTemplateTokens(content));
}

export function answerOf(turns: string[], thinking: Thinking): string {
  return turns
    .map((turn) => afterThinking(turn, thinking))
    .filter((text) => text !== "")
    .join("\n\n");
}

/** The sign of a template that opened the thinking block itself. */
export function hasLoneClosingTag(turns: string[]): boolean {
  return turns.some((turn) => turn.includes(closing) && !turn.includes(opening));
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
  const finding = `${Math.round(loneClosingTags)} of the last ${Math.round(responses)} responses have ${closing} with no ${opening} before it.`;
  const advice =
    'If your chat template opens the thinking block, send thinking: "prefilled". To grade it all, send "none".';
  throw new Problem("thinking_unclear", `${finding} ${advice}`, ["thinking"]);
}

/** In code points, as Python's `len` counts. */
export function countCharacters(text: string): number {
  return text.length - (text.match(/[\uDC00-\uDFFF]/g)?.length ?? 0);
}
