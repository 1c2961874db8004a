import { hasPrompt } from "../../core/rubric/read-row.ts";
import { isRecord } from "../../core/validate.ts";
import type { Entry } from "./entry.ts";

/** A whole document is a list of rows, such a list under one key, or one row. */
export function entriesOfDocument(value: unknown, place: string): Entry[] {
  const list = isRecord(value) ? wrappedRows(value) : value;
  if (Array.isArray(list))
    return list.map((row, index) => ({ place: list.length > 1 ? `${place}, row ${index + 1}` : place, value: row }));
  return value === null || value === undefined ? [] : [{ place, value }];
}

function wrappedRows(document: Record<string, unknown>): unknown[] | undefined {
  if (hasPrompt(document)) return undefined;
  const lists = Object.entries(document).filter(
    (field): field is [string, unknown[]] =>
      Array.isArray(field[1]) && (isRecord(field[1][0]) || /^(questions|prompts)$/i.test(field[0])),
  );
  // With two lists of objects there is no telling which holds the rows.
  const rows = lists.length === 1 ? lists[0]?.[1] : undefined;
  const [first] = rows ?? [];
  return isRecord(first) && !hasPrompt(first) ? undefined : rows;
}
