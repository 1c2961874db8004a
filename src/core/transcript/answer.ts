import { withHarmonyTokens } from "./chat-templates.ts";
import { countCharacters, imagesOf, type Message, normalText, type ToolCall, textOf } from "./conversation.ts";
import { callsIn, type FlatTurn, readFlat, toMessage } from "./flat-text.ts";
import { anyClosing, hasLoneClosingTag, opensThinking, splitThinking, type Thinking } from "./policy-thinking.ts";

/** A response as it is graded, with no thinking or template tokens. A string is the policy's text, where that is all. */
export type Graded = string | Message[];

export function gradedOf(
  response: Message[],
  prompt: Message[],
  given: Thinking,
): { graded: Graded; hasLoneClosingTag: boolean } {
  const own = withoutPrompt(response, prompt);
  // A trainer that has parsed the thinking out has taken its closing marker too.
  const isParsed = own.some(({ reasoning_content }) => reasoning_content !== undefined);
  const thinking = given === "prefilled" && isParsed ? "auto" : given;
  const turns: Message[] = [];
  let isOpen = thinking === "prefilled";
  let isUnclear = false;
  for (const [index, message] of own.entries()) {
    let read = [message];
    if (message.role === "environment") {
      const flat = readFlat(textOf(message), "environment");
      // Some environments answer in the middle of the policy's thinking.
      isOpen = opensThinking(textOf(message)) || (isOpen && flat.length === 1);
      read = [...flat.flatMap(environmentTurn), ...imagesTurn(message, "environment")];
    } else if (message.role === "assistant") {
      if (own[index - 1]?.role !== "environment") isOpen = thinking === "prefilled";
      const isAnswered = /^(tool|environment)$/.test(own[index + 1]?.role ?? "") && !message.tool_calls;
      ({ read, isOpen } = policyTurns(message, thinking === "none" ? undefined : isOpen, isAnswered));
      isUnclear ||= hasLoneClosingTag(textOf(read[0]));
    }
    for (const turn of read) turns.push(turn);
  }
  return { graded: simplest(withoutPrompt(turns, prompt, true)), hasLoneClosingTag: isUnclear };
}

/** Some trainers repeat the prompt in front of the response. */
function withoutPrompt(turns: Message[], prompt: Message[], unverified?: true): Message[] {
  const repeats = prompt.every((message, index) => {
    const turn = turns[index];
    const isSameSpeaker = turn?.role === message.role && (turn.role === "assistant" || turn.unverified === unverified);
    return isSameSpeaker && normalText(textOf(turn)) === normalText(textOf(message));
  });
  return repeats ? turns.slice(prompt.length) : turns;
}

/** The policy wrote all of this message, or may have. `isOpen` is undefined where thinking is graded too. */
function policyTurns(
  message: Message,
  isOpen: boolean | undefined,
  isAnswered: boolean,
): { read: Message[]; isOpen: boolean } {
  const flat = readFlat(withHarmonyTokens(textOf(message)), "assistant");
  const turns = flat.filter((turn, index) => flat.length === 1 || !isBlank(turn) || index === flat.length - 1);
  const read: Message[] = [];
  let endsOpen = false;
  for (const [index, turn] of turns.entries()) {
    // A turn that follows the policy's own is not a new one, or it could hide words in a second block of thinking.
    const mayThink = isOpen !== undefined && (turns[index - 1]?.role !== "assistant" || turn.channel);
    if (turn.role !== "assistant") {
      if (!isBlank(turn)) read.push({ ...toMessage(turn), unverified: true });
    } else if (mayThink) {
      const opening = String(turn.pieces[0]).trimStart();
      const split = splitThinking(turn, index === 0 ? isOpen : opening.search(anyClosing) === 0);
      // Some environments run a call wherever it stands.
      const wasRun = index === turns.length - 1 ? isAnswered : turns[index + 1]?.role === "tool";
      const calls = split.thought.filter((piece) => wasRun && typeof piece !== "string");
      read.push(toMessage({ ...turn, pieces: [...calls, ...split.said] }));
      endsOpen = split.isOpen;
    } else read.push(toMessage(turn));
  }
  const { tool_calls, finish_reason } = message;
  if (tool_calls || finish_reason) read.push({ role: "assistant", content: "", tool_calls, finish_reason });
  return { read: [...read, ...imagesTurn(message, "assistant")], isOpen: endsOpen };
}

function isBlank(turn: FlatTurn): boolean {
  const { content, tool_calls } = toMessage(turn);
  return content === "" && !tool_calls && !turn.enclosed;
}

/** What a template writes for the policy, such as the opening of its thinking, is nobody's words. */
function environmentTurn(turn: FlatTurn): Message[] {
  if (turn.role !== "assistant") return isBlank(turn) ? [] : [toMessage(turn)];
  const { said } = splitThinking(turn, String(turn.pieces[0]).trimStart().search(anyClosing) === 0);
  const pieces = said.map((piece) => (typeof piece === "string" ? piece : JSON.stringify(piece.function)));
  return environmentTurn({ role: "environment", pieces });
}

function imagesTurn({ content }: Message, role: string): Message[] {
  const images = typeof content === "string" ? [] : content.filter(({ type }) => type === "image_url");
  return images.length > 0 ? [{ role, content: images }] : [];
}

function simplest(turns: Message[]): Graded {
  const { text, calls } = policyPartOf(turns);
  if (text === "" && calls.length === 0) return "";
  const isPlain = turns.every(({ role, finish_reason }) => role === "assistant" && !finish_reason);
  if (isPlain && calls.length === 0 && imagesOf(turns).length === 0) return text;
  return turns.filter((turn) => !isPolicy(turn) || turn.content !== "" || turn.tool_calls || turn.finish_reason);
}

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
