import type { Checklist } from "../rubric/rubric.ts";
import type { Message } from "../transcript/conversation.ts";
import { textOf } from "../transcript/conversation.ts";

/** An editor's change: new text, and the passage of the answer where it goes. All else stays as it was. */
export interface Splice {
  quote: string;
  text: string;
}

/** The whole edited answer, or why the edit does not count. */
export type Outcome<Text = string> = { text: Text } | { rejected: string };

export function append(answer: string, text: string): string {
  return `${answer}\n\n${text}`;
}

export function lengthComplaint(
  { length }: string,
  { least, most }: { least: number; most: number },
): Outcome | undefined {
  if (length >= least && length <= most) return undefined;
  return { rejected: `It has ${length} characters, and must have ${least} to ${most}.` };
}

const misquoted = { rejected: "The quote is not in the answer, letter for letter." };

/** Puts each text after the passage that it quotes. */
export function insert(answer: string, splices: Splice[]): Outcome {
  if (splices.some(({ quote }) => !quote || !answer.includes(quote))) return misquoted;
  const placed = splices.map(({ quote, text }) => ({ text, at: answer.indexOf(quote) + quote.length }));
  // From the end, so that earlier places stay where they were.
  const lastFirst = placed.sort((a, b) => a.at - b.at).reverse();
  return {
    text: lastFirst.reduce((edited, { text, at }) => `${edited.slice(0, at)} ${text}${edited.slice(at)}`, answer),
  };
}

export function replace(answer: string, { quote, text }: Splice): Outcome {
  return quote && answer.includes(quote) ? { text: answer.replace(quote, () => text).trim() } : misquoted;
}

/** An answer to be edited, with what it answers and how it is marked. */
export interface Original {
  prompt: Message[];
  rubric: Checklist;
  answer: string;
}

const leakWords = 4;

/** Chinese and Japanese have no spaces, so each of their characters counts as a word. */
function phrasesOf(text: string): string[] {
  const words = text.toLowerCase().match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{N}]+/gu) ?? [];
  return words.slice(leakWords - 1).map((_, start) => words.slice(start, start + leakWords).join(" "));
}

/** A phrase that the added text can only have got from the checklist. */
export function leakOf(added: string, { rubric, prompt, answer }: Original): string | undefined {
  const known = new Set([answer, ...prompt.map(textOf)].flatMap(phrasesOf));
  const secret = new Set(rubric.criteria.flatMap(({ text }) => phrasesOf(text)));
  return phrasesOf(added).find((phrase) => secret.has(phrase) && !known.has(phrase));
}
