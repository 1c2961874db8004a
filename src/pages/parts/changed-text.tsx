import type { Child } from "hono/jsx";
import { Text } from "./basics.tsx";

const segmenter = new Intl.Segmenter("en", { granularity: "sentence" });
const sentencesOf = (text: string) => Array.from(segmenter.segment(text), ({ segment }) => segment);

/** Marks whole sentences, since that is what edits add and remove, and a paraphrase marked by word cannot be read. */
export function ChangedText({ before, after }: { before: string; after: string }) {
  const old = sentencesOf(before);
  const keys = old.map((sentence) => sentence.trim());
  const parts: Child[] = [];
  let added = "";
  let next = 0;
  const catchUp = (to: number) => {
    parts.push(marked("del", old.slice(next, to).join("")), marked("ins", added));
    added = "";
  };
  for (const sentence of sentencesOf(after)) {
    const key = sentence.trim();
    // Blank lines are all alike, so one matches only in its place.
    const found = key === "" && keys[next] !== "" ? -1 : keys.indexOf(key, next);
    if (found < 0) {
      added += sentence;
      continue;
    }
    catchUp(found);
    parts.push(sentence);
    next = found + 1;
  }
  catchUp(old.length);
  return <Text>{parts}</Text>;
}

function marked(Element: "ins" | "del", text: string): Child {
  const words = text.trim();
  if (words === "") return Element === "ins" ? text : "";
  const start = text.indexOf(words);
  return [text.slice(0, start), <Element>{words}</Element>, text.slice(start + words.length)];
}
