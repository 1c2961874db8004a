import { looksLikeJson } from "../../core/rubric/fields.ts";

/** What a spreadsheet runs as a formula, behind any number of apostrophes. */
const formula = /^'*\s*[=+\-@＝＋－＠]|^'*[\t\r]/;

/** An apostrophe keeps text from running. Text that had one there already gets another, so that reading undoes it exactly. */
export function toCell(value: unknown): string | number {
  if (typeof value === "number") return value;
  const text = typeof value === "string" ? value : (JSON.stringify(value) ?? "");
  return formula.test(text) ? `'${text}` : text;
}

/** Columns that may hold a list or an object, as JSON. */
const structured =
  /^(prompt|messages|(prompt_|example_)?tags|rule|scale|dimensions|reward_model|extra_info|(compilation_)?origin)$/;

export function fromCell(column: string, cell: string): unknown {
  const text = (cell.startsWith("'") && formula.test(cell) ? cell.slice(1) : cell).replace(/\r\n/g, "\n").trim();
  if (text === "") return undefined;
  if (!structured.test(column) || !looksLikeJson(text)) return text;
  try {
    const value = JSON.parse(text);
    // A prompt may itself be about some JSON.
    return column === "prompt" && !(Array.isArray(value) && value.every((each) => each?.role)) ? text : value;
  } catch {
    return text;
  }
}
