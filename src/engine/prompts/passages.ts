import { sum } from "../../core/scoring/formulas.ts";
import type { Passage } from "../../core/scoring/verdict.ts";
import type { Message } from "../../core/transcript/conversation.ts";

export interface ShownAnswer {
  text: string;
  transcript?: Message[];
  /** Of the text, where that has been worked out already. */
  hash?: string;
}

/** Each number costs tokens, so a long answer has longer passages, not more. */
const mostPassages = 48;
const shortestPassage = 24;

const boundary = /(?:[.!?؟।] +|[。！？]|\n)\s*(?:>\s+)*/g;
const chargeableTurn = /^(\[(?:assistant|unverified).*\]\n> )([\s\S]*?)(?=\n\[|(?![\s\S]))/gm;

/** Splits what can be charged into sentences or lines. In a transcript that leaves out tools' and users' turns. */
export function passagesOf({ text, transcript }: ShownAnswer): Passage[] {
  const turns = transcript
    ? [...text.matchAll(chargeableTurn)].map(({ 1: heading = "", 2: own = "", index }) => ({
        own,
        index: index + heading.length,
      }))
    : [{ own: text, index: 0 }];
  const shortest = Math.max(shortestPassage, sum(turns.map(({ own }) => own.length)) / mostPassages);
  return turns.flatMap(({ own, index }) => {
    const passages: Passage[] = [];
    let start = 0;
    for (const found of own.matchAll(boundary)) {
      const next = found.index + found[0].length;
      if (found.index - start < shortest || next === own.length) continue;
      passages.push({ start: index + start, end: index + found.index + Number(!found[0].startsWith("\n")) });
      start = next;
    }
    return [...passages, { start: index + start, end: index + own.length }];
  });
}

/** Numbers go inline, which keeps the answer's layout. Its own pilcrows are turned round, so none can pass for one. */
export function withPassageNumbers(answer: ShownAnswer): string {
  const text = answer.text.replaceAll("¶", "⁋");
  const starts = passagesOf(answer).map(({ start }) => start);
  const numbered = starts.map((start, index) => `¶${index + 1} ${text.slice(start, starts[index + 1])}`);
  return text.slice(0, starts[0]) + numbered.join("");
}
