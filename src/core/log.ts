import { AsyncLocalStorage } from "node:async_hooks";

/** Lines that are logged during a request, or by what it starts, carry its id. */
export const requestId = new AsyncLocalStorage<string>();

/** One line of JSON. Callers pass ids, codes and counts, never a key or a user's text. */
export function log(event: string, fields: Record<string, string | number | undefined> = {}): void {
  console.log(JSON.stringify({ time: new Date().toISOString(), event, request_id: requestId.getStore(), ...fields }));
}

/** Drizzle's messages quote a query's parameters, which hold users' text, so only the database's own is kept. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return "unknown";
  if (error.cause instanceof Error) return describeError(error.cause);
  const frame = error.stack?.split("\n").find((line) => line.trimStart().startsWith("at "));
  // A parser's message quotes what it could not read.
  const mayQuote = error instanceof SyntaxError || error.message.startsWith("Failed query");
  return `${error.name}: ${mayQuote ? "(message left out)" : error.message.slice(0, 200)}${frame ?? ""}`;
}

/** Over RPC an error loses its cause, and keeps only its message. */
export function isStorageFault(error: unknown): boolean {
  return error instanceof Error && (/^(D1_|Failed query)/.test(error.message) || isStorageFault(error.cause));
}
