import { limits } from "./limits.ts";
import { type Path, Problem } from "./problem.ts";

/**
 * Refuses JSON text whose values would overflow the stack or the memory, before it is parsed: 15 MiB of `[],` makes five
 * million arrays. Text that is not JSON is left for the parser to refuse.
 */
export function refuseHugeJson(text: string, at?: Path): void {
  const marks = /["[\]{},]/g;
  let depth = 0;
  let values = 0;
  while (marks.test(text)) {
    const mark = text[marks.lastIndex - 1];
    if (mark === '"') marks.lastIndex = afterString(text, marks.lastIndex);
    else if (mark === "]" || mark === "}") depth -= 1;
    else {
      if (mark !== "," && ++depth > limits.nesting)
        throw new Problem("too_large", `JSON may be nested ${limits.nesting} deep.`, at);
      if (++values > limits.jsonValues)
        throw new Problem("too_large", `JSON may hold ${limits.jsonValues} values. Send less at a time.`, at);
    }
  }
}

function afterString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    if (!isEscaped(text, quote)) return quote + 1;
  }
  return text.length;
}

export function isEscaped(text: string, at: number): boolean {
  let backslashes = 0;
  while (text[at - backslashes - 1] === "\\") backslashes += 1;
  return backslashes % 2 === 1;
}
