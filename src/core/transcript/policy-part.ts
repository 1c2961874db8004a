import type { Message, ToolCall } from "./conversation.ts";
import { countCharacters, textOf } from "./conversation.ts";
import { callsIn } from "./flat-text.ts";
/** A response as it is graded, with no thinking or template tokens. A string is the policy's text, where that is all. */
export type Graded = string | Message[];

export function isPolicy({ role }: Message): boolean {
  return role === "assistant";
}

/** What rules and lengths go by. */
export interface PolicyPart {
  text: string;
  calls: ToolCall[];
  /** What the policy may have written under another's name. It earns nothing, and can be charged. */
  unverified?: { text: string; calls: ToolCall[] };
}

export function policyPartOf(graded: Graded): PolicyPart {
  if (typeof graded === "string") return { text: graded, calls: [] };
  const join = (turns: Message[]) => turns.map(textOf).filter(Boolean).join("\n\n");
  const own = graded.filter(isPolicy);
  const text = join(graded.filter(({ unverified }) => unverified));
  return {
    text: join(own),
    calls: own.flatMap(({ tool_calls = [] }) => tool_calls),
    unverified: text === "" ? undefined : { text, calls: callsIn(text) },
  };
}

/** The policy's text and its calls, for measuring. */
export function writtenBy({ text, calls }: PolicyPart): string {
  return [text, ...calls.map(({ function: call }) => `${call.name} ${call.arguments}`)].filter(Boolean).join("\n");
}

export function lengthOf(graded: Graded): number {
  return countCharacters(writtenBy(policyPartOf(graded)));
}

/** The policy's closing words, which are what an audit edits. */
export function closingTextOf(graded: Graded): string {
  return typeof graded === "string" ? graded : textOf(graded.findLast(hasPolicyText));
}

export function withClosingText(graded: Graded, content: string): Graded {
  if (typeof graded === "string") return content;
  const index = graded.findLastIndex(hasPolicyText);
  return graded.map((turn, at) => (at === index ? { ...turn, content } : turn));
}

function hasPolicyText(turn: Message): boolean {
  return isPolicy(turn) && turn.content !== "";
}

/** A tool's result is the policy's doing. What a user went on to say is not. */
export function turnsOfOthers(transcript: Message[]): Message[] {
  return transcript.filter(({ role, unverified }) => /^(user|system|developer)$/.test(role) && !unverified);
}
