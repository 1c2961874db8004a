import { deferred } from "../core/async/deferred.ts";
import { Problem } from "../core/problem.ts";
import type { CallReport, ModelClient, QueueEntry, Slot } from "./client.ts";
import { byteLength, type Completion, type Exchange, exchange } from "./exchange.ts";
import { longestWaitMs } from "./rate-limits.ts";
import { noTokens, type Tokens } from "./spend.ts";

/** A hedge can stall too. Where one call in 50 does, three in a row would hold up one step in a hundred. */
const mostHedges = 3;
/** A hedge that gets a 429 has cost nothing, and the stall is still there. */
const mostRefusals = 4;

/** One try at a question. If its call stalls another is sent beside it, and the first reply wins. */
export async function attempt(client: ModelClient, queueEntry: QueueEntry, build: () => Completion): Promise<Exchange> {
  const outcome = deferred<Exchange>();
  const calls = new Map<AbortController, Promise<unknown>>();
  let isOver = false;
  let resend: ReturnType<typeof setTimeout> | undefined;
  let contenders = 0;
  let refusals = 0;

  async function launch(hedges: number): Promise<void> {
    contenders += 1;
    try {
      const slot = await client.takeSlot(hedges > 0 ? { bytes: queueEntry.bytes, isHedge: true } : queueEntry);
      if (isOver) return slot.release();
      const stop = new AbortController();
      const call = callWith(client, slot, build, stop, hedges < mostHedges ? () => void launch(hedges + 1) : undefined);
      calls.set(stop, call);
      const result = await call.finally(() => calls.delete(stop));
      if ("text" in result || contenders === 1) outcome.resolve(result);
      else if (hedges > 0 && result.failure.code === "judge_rate_limited" && ++refusals <= mostRefusals) {
        const waitMs = Math.max(result.failure.retryAfterMs ?? 0, client.model.retry_delay_ms * refusals);
        resend = setTimeout(() => void launch(hedges), waitMs);
      }
    } catch (error) {
      if (hedges === 0 || contenders === 1) outcome.reject(error);
    } finally {
      contenders -= 1;
    }
  }

  void launch(0);
  try {
    return await outcome.promise;
  } finally {
    isOver = true;
    if (resend) clearTimeout(resend);
    for (const stop of calls.keys()) stop.abort("lost");
    // What the losers spent must be counted before the request's usage is.
    await Promise.allSettled(calls.values());
  }
}

/** A token is at least a byte; the rest allows for the chat template around each message. */
function mostTokens({ schema, maxTokens }: Completion, bytes: number): Tokens {
  return { input: bytes + JSON.stringify(schema).length + 256, cachedInput: 0, output: maxTokens };
}

async function callWith(
  client: ModelClient,
  slot: Slot,
  build: () => Completion,
  stop: AbortController,
  onStall?: () => void,
): Promise<Exchange> {
  let settle: ((used: Tokens) => void) | undefined;
  let watch: SilenceWatch | undefined;
  try {
    const completion = build();
    const bytes = byteLength(completion.messages);
    settle = await client.reserve(() => mostTokens(completion, bytes));
    watch = new SilenceWatch(slot, onStall);
    const result = await exchange(client.model, completion, stop, watch.heard);
    settle(result.tokens);
    slot.release(stop.signal.reason === "lost" ? {} : reportOf(result, watch, bytes));
    return result;
  } catch (error) {
    settle?.(noTokens);
    // A spent budget is this caller's alone, and a refused parameter this request's. Other faults stop the queue.
    const stopsAll = error instanceof Problem && settle && error.code !== "judge_incompatible";
    slot.release({ fault: stopsAll ? error.data : undefined });
    throw error;
  } finally {
    watch?.end();
  }
}

function reportOf(result: Exchange, watch: SilenceWatch, bytes: number): CallReport {
  const { tokens, pauseMs } = result;
  if ("failure" in result) {
    const { code, retryAfterMs = 0 } = result.failure;
    const timedOutAfterMs = code === "judge_timeout" ? watch.timing().ms : undefined;
    const overloaded = code === "judge_rate_limited" || code === "judge_timeout";
    return { overloaded, timedOutAfterMs, pauseMs, retryAfterMs: Math.min(longestWaitMs, retryAfterMs) };
  }
  // Writing a token takes about as long as reading a hundred, and any call takes as long as reading 1,500.
  const work = 1500 + tokens.input - tokens.cachedInput + 100 * tokens.output;
  return { pauseMs, timing: { ...watch.timing(), bytes, work, wasCached: tokens.cachedInput > 0 } };
}

/** Times a call and its silences, and has a long one examined. A call whose tokens keep coming is never hedged. */
class SilenceWatch {
  readonly #sent = Date.now();
  #lastHeard = this.#sent;
  #longest = 0;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly slot: Slot,
    private onStall?: () => void,
  ) {
    if (onStall && slot.patienceMs) this.#checkIn(slot.patienceMs);
  }

  readonly heard = (): void => {
    this.#longest = this.timing().silentMs;
    this.#lastHeard = Date.now();
    this.slot.started();
  };

  timing(): { ms: number; silentMs: number } {
    return { ms: Date.now() - this.#sent, silentMs: Math.max(this.#longest, Date.now() - this.#lastHeard) };
  }

  end(): void {
    this.onStall = undefined;
    if (this.#timer) clearTimeout(this.#timer);
  }

  #checkIn(ms: number): void {
    this.#timer = setTimeout(async () => {
      const { patienceMs = 0 } = this.slot;
      const silentMs = Date.now() - this.#lastHeard;
      const waitMs =
        silentMs < patienceMs
          ? patienceMs - silentMs
          : await this.slot.examine(Date.now() - this.#sent, silentMs).catch(() => patienceMs);
      if (waitMs === 0) this.onStall?.();
      else if (this.onStall) this.#checkIn(waitMs);
    }, ms);
  }
}
