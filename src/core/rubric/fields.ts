import { isRecord } from "../validate.ts";
export interface Field {
  /** A plain spelling of `key`. */
  name: string;
  key: string;
  value: unknown;
}

/** An object's fields by a plain spelling of their names. An import makes millions of these, hence the bare loops. */
export class Fields {
  readonly all: Field[] = [];

  constructor(record: Record<string, unknown>) {
    for (const key of Object.keys(record)) {
      const value = record[key];
      // Arrow fills each row with every key of any other row, as null.
      if (value !== null && value !== undefined) this.all.push({ name: plainName(key), key, value });
    }
  }

  /** The first of these fields that is present. */
  find(...names: readonly string[]): Field | undefined {
    for (const name of names) {
      for (const field of this.all) if (field.name === name) return field;
    }
    return undefined;
  }

  value(...names: readonly string[]): unknown {
    return this.find(...names)?.value;
  }

  entries(): [name: string, value: unknown][] {
    return this.all.map(({ name, value }) => [name, value]);
  }
}

export function plainName(key: string): string {
  return /^[a-z_]*$/.test(key) ? key : key.trim().toLowerCase().replace(/\s+/g, "_");
}

/** Arrow's `Sequence` turns a list of objects into an object of equally long lists. This turns it back. */
export function columnsToRows(value: unknown): unknown {
  if (!isRecord(value)) return value;
  const columns = Object.entries(value).filter(([, column]) => column !== null);
  const first = columns[0]?.[1];
  if (!Array.isArray(first)) return value;
  if (!columns.every(([, column]) => Array.isArray(column) && column.length === first.length)) return value;
  return first.map((_, row) => Object.fromEntries(columns.map(([key, column]) => [key, (column as unknown[])[row]])));
}

/** Whether text was meant as a JSON list or object, unlike "[Safety] Warns of…". */
export function looksLikeJson(value: unknown): boolean {
  return typeof value === "string" && /^\s*(\[\s*[{"'\]]|\{\s*["'])/.test(value);
}
