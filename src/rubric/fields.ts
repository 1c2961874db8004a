/** An object's fields by a plain spelling of their names, with the name that the caller used for each. */
export class Fields {
  readonly #byName = new Map<string, { key: string; value: unknown }>();

  constructor(record: Record<string, unknown>) {
    for (const [key, value] of Object.entries(record)) {
      // Arrow fills each row with every key of any other row, as null.
      if (value !== null && value !== undefined) this.#byName.set(plainName(key), { key, value });
    }
  }

  /** The first of these fields that is present. */
  find(...names: readonly string[]): { key: string; value: unknown } | undefined {
    return names.map((name) => this.#byName.get(name)).find((field) => field !== undefined);
  }

  value(...names: readonly string[]): unknown {
    return this.find(...names)?.value;
  }

  entries(): [name: string, value: unknown][] {
    return [...this.#byName].map(([name, { value }]) => [name, value]);
  }
}

export function plainName(key: string): string {
  return /^[a-z_]*$/.test(key) ? key : key.trim().toLowerCase().replace(/\s+/g, "_");
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function withoutNulls(value: unknown): unknown {
  return isRecord(value) ? Object.fromEntries(Object.entries(value).filter(([, each]) => each !== null)) : value;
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
