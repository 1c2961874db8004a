import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

export interface Profile {
  slots: number;
  beyond: "queue" | "429";
  baseSeconds: number;
  prefillPerSecond: number;
  decodePerSecond: number;
  /** The σ of a log-normal factor on each call's times. */
  jitter: number;
  stallShare: number;
}

const endless = Number.POSITIVE_INFINITY;

export const profiles = {
  "self-hosted": {
    slots: 64,
    beyond: "queue",
    baseSeconds: 0.05,
    prefillPerSecond: 4000,
    decodePerSecond: 60,
    jitter: 0.15,
    stallShare: 0,
  },
  hosted: {
    slots: 256,
    beyond: "429",
    baseSeconds: 0.3,
    prefillPerSecond: 10_000,
    decodePerSecond: 80,
    jitter: 0.3,
    stallShare: 0.02,
  },
  instant: {
    slots: endless,
    beyond: "queue",
    baseSeconds: 0,
    prefillPerSecond: endless,
    decodePerSecond: endless,
    jitter: 0,
    stallShare: 0,
  },
} satisfies Record<string, Profile>;

export interface Bill {
  calls: number;
  refused: number;
  abandoned: number;
  input: number;
  cached: number;
  output: number;
  cost: number;
}

export interface Usage {
  input: number;
  cached: number;
  output: number;
}

const blockCharacters = 64 * 4;
export const tokensIn = (text: string) => Math.ceil(text.length / 4);
export const costOf = ({ input, cached, output }: Usage) => input - cached + 0.1 * cached + 4 * output;
const emptyBill = (): Bill => ({ calls: 0, refused: 0, abandoned: 0, input: 0, cached: 0, output: 0, cost: 0 });

/** The timing, the prefix cache and the bill of one simulated server. */
export class SimulatedJudge {
  #bill = emptyBill();
  #busy = 0;
  readonly #queue: (() => void)[] = [];
  readonly #cache = new Set<string>();

  constructor(private readonly profile: Profile) {}

  /** Gives the bill since it was last taken. Each step has fresh text, so the cache can start afresh too. */
  takeBill(): Bill {
    const bill = this.#bill;
    this.#bill = emptyBill();
    this.#cache.clear();
    return bill;
  }

  admits(): boolean {
    const isFull = this.profile.beyond === "429" && this.#busy >= this.profile.slots;
    this.#bill.refused += Number(isFull);
    return !isFull;
  }

  /** Hands the reply to `emit` piece by piece. A call that is abandoned frees its slot, and is billed whole. */
  async serve(prompt: string, reply: string, emit: (text: string) => void, signal: AbortSignal): Promise<Usage> {
    const { slots, baseSeconds, prefillPerSecond, decodePerSecond, jitter, stallShare } = this.profile;
    if (this.#busy < slots) this.#busy += 1;
    else await new Promise<void>((resolve) => this.#queue.push(resolve));

    const blocks = prefillPerSecond === endless ? [] : blocksOf(prompt);
    const misses = blocks.findIndex((block) => !this.#cache.has(block));
    const usage = {
      input: tokensIn(prompt),
      cached: 64 * (misses < 0 ? blocks.length : misses),
      output: tokensIn(reply),
    };
    this.#charge(usage);
    const factor = Math.exp(
      jitter * Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random()),
    );
    const wait = (seconds: number) => (seconds > 0 ? sleep(1000 * seconds, undefined, { signal }) : undefined);
    try {
      const stall = Math.random() < stallShare ? 20 + 40 * Math.random() : 0;
      await wait(stall + factor * (baseSeconds + (usage.input - usage.cached) / prefillPerSecond));
      for (const block of blocks) this.#cache.add(block);
      // A piece about every half second, to keep the simulator's own CPU out of the result.
      const pieceLength = Math.min(reply.length, 2 * decodePerSecond);
      for (let start = 0; start < reply.length; start += pieceLength) {
        const piece = reply.slice(start, start + pieceLength);
        emit(piece);
        await wait((factor * piece.length) / 4 / decodePerSecond);
      }
    } catch {
      this.#bill.abandoned += 1;
    }
    const next = this.#queue.shift();
    if (next) next();
    else this.#busy -= 1;
    return usage;
  }

  #charge({ input, cached, output }: Usage): void {
    const bill = this.#bill;
    bill.calls += 1;
    bill.input += input;
    bill.cached += cached;
    bill.output += output;
    bill.cost += costOf({ input, cached, output });
  }
}

/** Each whole block's hash covers all that comes before it. */
function blocksOf(prompt: string): string[] {
  const blocks: string[] = [];
  for (let end = blockCharacters; end <= prompt.length; end += blockCharacters) {
    blocks.push(
      createHash("md5")
        .update(`${blocks.at(-1)}${prompt.slice(end - blockCharacters, end)}`)
        .digest("base64"),
    );
  }
  return blocks;
}
