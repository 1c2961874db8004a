import { everyMarker, type Marker, type Speaker, withoutTemplateTokens } from "./chat-templates.ts";
import type { Message, ToolCall } from "./conversation.ts";
import { keepsEveryWord, toolCall } from "./tool-calls.ts";

export interface FlatTurn extends Speaker {
  /** Its text and calls, in order. */
  pieces: (string | ToolCall)[];
  /** Set for text between a speaker's markers, which is a turn even when empty. */
  enclosed?: true;
}

/** Past this many, the openings before one closing are text, so that time stays linear. */
const mostUnreadCalls = 16;

/** Finds a pattern's next match at or after a place. Places only grow, so each stretch of the text is searched once. */
function finder(text: string, pattern: RegExp): (from: number) => RegExpExecArray | null {
  let search: RegExp | undefined;
  let found: RegExpExecArray | null | undefined;
  return (from) => {
    if (found === null || (found && found.index >= from)) return found;
    search ??= new RegExp(pattern, "g");
    search.lastIndex = from;
    found = search.exec(text);
    return found;
  };
}

/** Every marker has one of these. Most responses have none, and this is far quicker than looking for each. */
const markerSigns = ["<", "[TOOL_", "[INST]", "```tool_", "\nuser\n"];

/**
 * Splits templated text into turns. It goes from left to right, so a marker inside a call or a result is just text.
 * No other speaker starts before `firstTurnEnd`.
 */
export function readFlat(text: string, firstRole: string, markers: Marker[], firstTurnEnd = 0): FlatTurn[] {
  let turn: FlatTurn = { role: firstRole, pieces: [] };
  if (!markerSigns.some((sign) => text.includes(sign))) return [{ ...turn, pieces: [text] }];
  const turns = [turn];
  const searches = markers.map((marker) => ({
    marker,
    opening: finder(text, marker.opening),
    closing: "closing" in marker ? finder(text, marker.closing) : undefined,
    from: "syntax" in marker ? 0 : firstTurnEnd,
    unread: new Map<number, number>(),
  }));
  let done = 0;
  // In another speaker's turn a result comes first, or it is only being talked about.
  let isBlank = true;

  for (let seen = 0; ; ) {
    let next: [(typeof searches)[number], RegExpExecArray] | undefined;
    for (const search of searches) {
      const match = search.opening(Math.max(done, search.from));
      if (match && match.index < (next?.[1].index ?? Number.POSITIVE_INFINITY)) next = [search, match];
    }
    if (!next) break;
    const [search, match] = next;
    const { marker, unread } = search;
    const start = match.index + match[0].length;
    const closing = search.closing?.(start);
    const body = text.slice(start, closing?.index);
    const before = text.slice(done, match.index);
    isBlank &&= text.slice(Math.max(seen, done), match.index).trim() === "";
    seen = match.index;
    search.from = match.index + 1;

    const end = closing ? closing.index + closing[0].length : text.length;
    const isCode =
      firstRole === "assistant" && text[match.index - 1] === "`" && [start, end].some((at) => text[at] === "`");
    if (isCode && !("syntax" in marker)) continue;

    if ("speaker" in marker) {
      turn.pieces.push(before);
      turn = { ...marker.speaker(match), pieces: [] };
      turns.push(turn);
      done = start;
    } else if ("role" in marker) {
      const isQuoted = /[ `'"]/.test(text.charAt(match.index - 1));
      const mayOpen = isBlank || turn.role === "assistant" || turn.role === "environment";
      if (!mayOpen || (!closing && (marker.mustClose || isQuoted))) continue;
      turn.pieces.push(before);
      turn = { role: turn.role, pieces: [] };
      // Gemma stops on the opening of the result that it waits for.
      if (closing || body !== "") turns.push({ role: marker.role, pieces: [body], enclosed: true });
      turns.push(turn);
      done = end;
    } else {
      if (!closing || turn.role !== "assistant") continue;
      const tries = unread.get(closing.index) ?? 0;
      unread.set(closing.index, tries + 1);
      const calls = tries < mostUnreadCalls ? marker.syntax(body) : undefined;
      if (!calls) continue;
      turn.pieces.push(before);
      if (isCode && markers !== callMarkers) {
        // It is only being talked about, though an environment might still run it.
        turn = { role: turn.role, pieces: [] };
        turns.push({ role: "call", pieces: [text.slice(match.index, end)] }, turn);
      } else for (const piece of [keepsEveryWord(body, calls) ? "" : body, ...calls]) turn.pieces.push(piece);
      done = end;
    }
    isBlank = true;
  }
  turn.pieces.push(text.slice(done));
  return turns.map(withRecipient);
}

function withRecipient(turn: FlatTurn): FlatTurn {
  if (!turn.recipient) return turn;
  const { content, tool_calls = [] } = toMessage(turn);
  return { role: turn.role, channel: "commentary", pieces: [toolCall(turn.recipient, content), ...tool_calls] };
}

export function toMessage({ role, pieces }: FlatTurn): Message & { content: string } {
  const calls = pieces.filter((piece) => typeof piece !== "string");
  const content = withoutTemplateTokens(pieces.filter((piece) => typeof piece === "string").join(""));
  return { role, content, ...(calls.length > 0 && { tool_calls: calls }) };
}

const callMarkers = everyMarker.filter((marker) => "syntax" in marker);

/** The calls that an environment might find in a text, whoever seems to be speaking. */
export function callsIn(text: string): ToolCall[] {
  return readFlat(text, "assistant", callMarkers).flatMap((turn) => toMessage(turn).tool_calls ?? []);
}
