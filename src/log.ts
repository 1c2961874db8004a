/** One line of JSON. Callers pass ids, codes and counts, never a key or a user's text. */
export function log(event: string, fields: Record<string, string | number | undefined> = {}): void {
  console.log(JSON.stringify({ event, ...fields }));
}

/** Drizzle's messages quote a query's parameters, which hold users' text, so only the database's own is kept. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return "unknown";
  if (error.cause instanceof Error) return describeError(error.cause);
  const frame = error.stack?.split("\n").find((line) => line.trimStart().startsWith("at "));
  return `${error.name}: ${error.message.startsWith("Failed query") ? "failed query" : error.message.slice(0, 200)}${frame ?? ""}`;
}
