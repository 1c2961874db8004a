import { Capacity } from "../core/async/capacity.ts";
import { limits, mostBytesHeld } from "../core/limits.ts";
import { Problem } from "../core/problem.ts";
import type { Env } from "../features/env.ts";

/** What a request takes beside its body. */
const requestBytes = 4096;
/** What a chunked body is taken to hold, until it has been read. */
const groupBytes = 32_768;
const windowMs = 10_000;

const bodies = new Capacity();
let counted = { window: 0, byKey: new Map<string, number>() };

/** Does a request's work unless its key is past its rate or this isolate is full. Both are known before the body is read. */
export async function admit<T>(env: Env, keyId: string, request: Request, work: () => Promise<T>): Promise<T> {
  // A body past the limit is refused unread.
  const stated = Number(request.headers.get("content-length") ?? (request.body ? groupBytes : 0));
  const bytes = stated > limits.bodyBytes ? 0 : stated;
  try {
    countRequest(keyId);
    return await bodies.hold(requestBytes + bytes, mostBytesHeld(env), work);
  } catch (error) {
    // A caller who is still sending would get a reset connection, and not the refusal.
    if (bytes > groupBytes && !request.bodyUsed) await request.body?.pipeTo(new WritableStream()).catch(() => {});
    throw error;
  }
}

function countRequest(keyId: string): void {
  const window = Math.floor(Date.now() / windowMs);
  if (window !== counted.window) counted = { window, byKey: new Map() };
  const requests = (counted.byKey.get(keyId) ?? 0) + 1;
  counted.byKey.set(keyId, requests);
  if (requests > limits.requestsInTenSeconds)
    throw new Problem(
      "too_many_requests",
      `A key may make ${limits.requestsInTenSeconds} requests in 10 s. Send whole groups.`,
    );
}

/** Counts a chunked body, whose size is known only once it has been read. */
export function holdRead<T>(env: Env, request: Request, bytes: number, work: () => Promise<T>): Promise<T> {
  const isCounted = request.headers.has("content-length") || bytes <= groupBytes;
  return isCounted ? work() : bodies.hold(bytes - groupBytes, mostBytesHeld(env), work);
}
