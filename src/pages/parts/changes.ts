export interface Span {
  start: number;
  end: number;
}

/** What an edit did, by offsets into the edited text. */
export interface Changes {
  added: Span[];
  removed: { at: number; text: string }[];
}

const segmenter = new Intl.Segmenter("en", { granularity: "sentence" });

/** In whole sentences, since that is what edits add and remove, and a paraphrase marked by word cannot be read. */
export function changesOf(before: string, after: string): Changes {
  const old = Array.from(segmenter.segment(before), ({ segment }) => segment);
  const keys = old.map((sentence) => sentence.trim());
  const changes: Changes = { added: [], removed: [] };
  let [next, matchedTo] = [0, 0];
  const catchUp = (oldIndex: number, offset: number) => {
    const [gone, fresh] = [old.slice(next, oldIndex).join(""), after.slice(matchedTo, offset)];
    if (gone.trim()) changes.removed.push({ at: matchedTo, text: gone });
    if (fresh.trim())
      changes.added.push({ start: offset - fresh.trimStart().length, end: matchedTo + fresh.trimEnd().length });
  };
  for (const { segment, index } of segmenter.segment(after)) {
    const key = segment.trim();
    // Blank lines are all alike, so one matches only in its place.
    const found = key === "" && keys[next] !== "" ? -1 : keys.indexOf(key, next);
    if (found < 0) continue;
    catchUp(found, index);
    [next, matchedTo] = [found + 1, index + segment.length];
  }
  catchUp(old.length, after.length);
  return changes;
}
