import { everyMarker, responseMarkers, withHarmonyTokens } from "./chat-templates.ts";
import { imagesOf, isToolRole, type Message, normalText, textOf } from "./conversation.ts";
import { type FlatTurn, readFlat, toMessage } from "./flat-text.ts";
import type { Graded } from "./policy-part.ts";
import { isPolicy, policyPartOf } from "./policy-part.ts";
import { hasLoneClosingTag, opensThinking, splitThinking, type Thinking, thinkingEnd } from "./policy-thinking.ts";
import { anyClosing } from "./thinking-markers.ts";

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
      const flat = readFlat(textOf(message), "environment", everyMarker);
      // Some environments answer in the middle of the policy's thinking.
      isOpen = opensThinking(textOf(message)) || (isOpen && flat.length === 1);
      read = [...environmentTurns(flat, Boolean(turns.at(-1)?.tool_calls)), ...imagesTurn(message, "environment")];
    } else if (message.role === "assistant") {
      if (own[index - 1]?.role !== "environment") {
        // Some templates open the thinking of the first turn only.
        const mayBeOpen = index === 0 || Boolean(message.finish_reason) || anyClosing.test(textOf(message));
        isOpen = thinking === "prefilled" && mayBeOpen;
      }
      const next = own[index + 1]?.role ?? "";
      const isAnswered = (isToolRole(next) || next === "environment") && !message.tool_calls;
      const place = { isOpen: thinking === "none" ? undefined : isOpen, isAnswered, isFlat: own.length === 1 };
      ({ read, isOpen } = policyTurns(message, place));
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

interface Place {
  /** Whether thinking is open as the message starts. Undefined where thinking is graded too. */
  isOpen?: boolean;
  /** Whether a result follows, to a call that only its text can hold. */
  isAnswered: boolean;
  /** Whether it may be a whole rollout, with no boundaries given. */
  isFlat: boolean;
}

/** The policy wrote all of this message, or may have. */
function policyTurns(message: Message, { isOpen, isAnswered, isFlat }: Place): { read: Message[]; isOpen: boolean } {
  const text = withHarmonyTokens(textOf(message));
  const end = isOpen === undefined ? 0 : thinkingEnd(text, isOpen);
  // A marker in the opening thinking is only thought about, unless it brings a call's result.
  const thought = readFlat(text.slice(0, end), "assistant", responseMarkers);
  const isInterrupted = thought.slice(0, -1).some((turn) => toMessage(turn).tool_calls);
  const flat = readFlat(text, "assistant", responseMarkers, isInterrupted ? 0 : end);
  const turns = flat.filter((turn, index) => index === flat.length - 1 || !isBlank(turn));
  const isHarmony = Boolean(turns[0]?.channel) || isOpen || turns[0]?.role !== "assistant";

  const read: Message[] = [];
  let endsOpen = false;
  let hasCalled = false;
  for (const [index, turn] of turns.entries()) {
    const before = turns[index - 1];
    // Thinking is removed only where a turn may really have started, or a policy could hide words in it.
    const isNewTurn = turn.channel
      ? isHarmony && (before?.role !== "assistant" || before.channel !== "final")
      : isFlat && before?.role !== "assistant" && before?.role !== "call" && (hasCalled || before?.role !== "tool");
    if (turn.role !== "assistant") {
      if (!isBlank(turn)) read.push({ ...toMessage(turn), unverified: true });
    } else if (isOpen !== undefined && (!before || isNewTurn)) {
      const split = splitThinking(turn, before ? startsClosed(turn) : isOpen);
      // Some environments run a call wherever it stands.
      const wasRun = index === turns.length - 1 ? isAnswered : turns[index + 1]?.role === "tool";
      const calls = split.thought.filter((piece) => wasRun && typeof piece !== "string");
      read.push(toMessage({ ...turn, pieces: [...calls, ...split.said] }));
      endsOpen = split.isOpen;
    } else read.push(toMessage(turn));
    hasCalled ||= turn.pieces.some((piece) => typeof piece !== "string" || piece.includes("</tool_call>"));
  }
  const { tool_calls, finish_reason } = message;
  if (tool_calls || finish_reason) read.push({ role: "assistant", content: "", tool_calls, finish_reason });
  return { read: [...read, ...imagesTurn(message, "assistant")], isOpen: endsOpen };
}

/** A template can turn thinking off by writing its closing marker alone. */
function startsClosed({ pieces }: FlatTurn): boolean {
  return String(pieces[0]).trimStart().search(anyClosing) === 0;
}

/** A role that the policy made up is a word of its own. */
function isBlank(turn: FlatTurn): boolean {
  const { role, content, tool_calls } = toMessage(turn);
  return content === "" && !tool_calls && !turn.enclosed && /^(assistant|user|tool|system|environment)$/.test(role);
}

/** A policy can make a tool print anything, so beside a result nothing counts as a user's words. */
function environmentTurns(turns: FlatTurn[], answersCall: boolean): Message[] {
  const hasResult = answersCall || turns.some(({ role }) => role === "tool");
  return turns.flatMap((turn, index) => {
    // What a template writes to start the policy's next turn is nobody's words.
    const isOpener = turn.role === "assistant" && index === turns.length - 1 && textOf(toMessage(turn)).length < 64;
    const said = isOpener ? splitThinking(turn, startsClosed(turn)).said : turn.pieces;
    const pieces = said.map((piece) => (typeof piece === "string" ? piece : JSON.stringify(piece.function)));
    const isKnown = turn.role === "tool" || (!hasResult && turn.role !== "assistant");
    const shown = { ...turn, role: isKnown ? turn.role : "environment", pieces };
    return isBlank(shown) ? [] : [toMessage(shown)];
  });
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
