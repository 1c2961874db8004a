import type { Child } from "hono/jsx";
import { isCharge } from "../../core/scoring/charges.ts";
import type { Verdict } from "../../core/scoring/verdict.ts";
import type { Message } from "../../core/transcript/conversation.ts";
import { show } from "../../core/transcript/show.ts";
import { Text } from "./basics.tsx";
import { type Changes, changesOf, type Span } from "./changes.ts";
import { turnsIn, unquoted, withoutFiller } from "./turns.ts";

interface Markings extends Changes {
  charged: (Span & { name: string })[];
}

function chargedIn(verdicts: Verdict[]): Markings["charged"] {
  return verdicts
    .filter(({ on, value }) => isCharge(on) && value > 0)
    .flatMap(({ on, passages = [] }) => passages.map(({ start, end }) => ({ start, end, name: on })));
}

function Removed({ text }: { text: string }) {
  const words = text.trim();
  const start = text.indexOf(words);
  return <>{[text.slice(0, start), <del>{words}</del>, text.slice(start + words.length)]}</>;
}

/** Cuts a span wherever a marking starts or ends, since they may overlap. Each charge is named after its passage. */
function marked(text: string, { start, end }: Span, { added, removed, charged }: Markings): Child[] {
  const edges = [...added, ...charged].flatMap((span) => [span.start, span.end]).concat(removed.map(({ at }) => at));
  const cuts = [...new Set([start, end, ...edges.filter((at) => at > start && at < end)])].sort((a, b) => a - b);
  return cuts.flatMap((from, index) => {
    const to = cuts[index + 1] ?? from;
    const gone = removed
      .filter(({ at }) => Math.max(start, Math.min(end, at)) === from)
      .map((each) => <Removed text={withoutFiller(each.text)} />);
    if (to === from) return gone;
    const covers = (span: Span) => span.start <= from && to <= span.end;
    const words = withoutFiller(text.slice(from, to));
    const piece = added.some(covers) ? <ins>{words}</ins> : words;
    const over = charged.filter(covers);
    const names = new Set(over.filter((span) => Math.min(span.end, end) === to).map(({ name }) => name));
    const label = names.size > 0 && <span class="charge">{[...names].join(", ")}</span>;
    return [...gone, over.length > 0 ? <mark>{[piece, label]}</mark> : piece];
  });
}

interface Props {
  /** As the judge saw it, which is what passages point into. */
  text: string;
  /** Never guessed from the text, or a plain answer could pose as a tool's result. */
  isEpisode?: boolean;
  verdicts?: Verdict[];
  /** What it was edited from. */
  before?: string;
}

/** A response, with the passages that were charged and the sentences that an edit changed. */
export function GradedText({ text: given, isEpisode, verdicts = [], before }: Props) {
  const read = isEpisode ? unquoted : (text: string) => text;
  const text = read(given);
  const changes = before === undefined ? { added: [], removed: [] } : changesOf(read(before), text);
  const markings = { ...changes, charged: chargedIn(verdicts) };
  if (!isEpisode) return <Text>{marked(text, { start: 0, end: text.length }, markings)}</Text>;

  const turns = turnsIn(text);
  const removedIn = Map.groupBy(changes.removed, ({ at }) => turns.find(({ end }) => at <= end + 1) ?? turns.at(-1));
  return (
    <div class="conversation">
      {turns.map((turn) => (
        <div class={`turn ${turn.kind}`}>
          <span class="speaker">{turn.heading}</span>
          <Text>{marked(text, turn, { ...markings, removed: removedIn.get(turn) ?? [] })}</Text>
        </div>
      ))}
    </div>
  );
}

export function Conversation({ messages }: { messages: Message[] }) {
  return <GradedText text={show(messages)} isEpisode />;
}
