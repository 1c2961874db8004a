import { deferred } from "../core/async/deferred.ts";
import type { KeyValue } from "../core/key-value.ts";
import type { Counted } from "../core/rewards/fill.ts";
import { type SiblingMean, siblingMean } from "../core/rewards/fill.ts";
import type { RewardSettings } from "../core/rewards/request.ts";

/** How long after its last arrival a group of known size still takes siblings. Slow rollouts come minutes apart. */
const sizedWindowMs = 600_000;
/** Without a size, only time tells one epoch's rollouts from the next's. */
const unsizedWindowMs = 60_000;
/** The least that a response which was filled before waits to see whether a new group comes with it. */
const resendWaitMs = 2000;
const mostRollouts = 256;
const mostGroups = 8;

interface Rollout extends Counted {
  responseId: string;
  /** Its caller got an error, so the same response again is a retry and not a twin. */
  vacated?: boolean;
  /** Equal for requests that overlapped. A trainer ends a step only when all are answered, so they are of one step. */
  burst?: string;
  fill?: SiblingMean;
}

/** Rollouts of one prompt, counted off in order of arrival. The field names are part of the stored format. */
interface CountedGroup {
  seats: Rollout[];
  size?: number;
  expires: number;
  /** The longest time between two of its arrivals. */
  gapMs?: number;
}

/** One request's place among its siblings. */
export interface Membership {
  record(counted: Counted[]): void;
  vacate(): void;
  /** Waits for the rest of the group, at most until `deadline`. */
  siblings(deadline: number): Promise<SiblingMean>;
}

export interface SiblingStorage {
  kv: KeyValue;
  /** Has `sweep` called after this long, unless it is already due. */
  sweepIn(ms: number): Promise<void>;
}

type Grouping = Pick<RewardSettings, "group_size" | "step">;

/** Brings together the rollouts of a group that arrive one per request. Stored, because the object idles between them. */
export class Siblings {
  readonly #open = new Map<string, Arrivals>();

  constructor(private readonly storage: SiblingStorage) {}

  async join<T>(key: string, ids: string[], grouping: Grouping, work: (member: Membership) => Promise<T>): Promise<T> {
    const { kv } = this.storage;
    const arrivals = this.#open.get(key) ?? new Arrivals(kv.get(key) ?? [], grouping, (groups) => kv.put(key, groups));
    this.#open.set(key, arrivals);
    arrivals.requests += 1;
    try {
      return await work(arrivals.add(ids));
    } finally {
      arrivals.requests -= 1;
      if (arrivals.requests === 0) this.#open.delete(key);
      await this.storage.sweepIn(sizedWindowMs);
    }
  }

  /** Deletes expired groups, and comes back while any are left. */
  async sweep(): Promise<void> {
    const all = [...this.storage.kv.list<CountedGroup[]>()];
    const expired = all.filter(([, groups]) => groups.every(({ expires }) => expires < Date.now()));
    for (const [key] of expired) this.storage.kv.delete(key);
    if (expired.length < all.length) await this.storage.sweepIn(sizedWindowMs);
  }
}

/** The recent rollouts under one key, held in memory for the length of one burst of requests. */
class Arrivals {
  requests = 0;
  readonly #burst = crypto.randomUUID();
  #changed = deferred<void>();

  constructor(
    private groups: CountedGroup[],
    private readonly grouping: Grouping,
    private readonly store: (groups: CountedGroup[]) => void,
  ) {
    // No request held these, so one still being judged was cut off by a restart.
    for (const each of this.#all.filter(isBeingJudged)) Object.assign(each, { reward: null, vacated: true });
  }

  add(ids: string[]): Membership {
    const size = this.grouping.group_size;
    this.groups = this.groups.filter(({ expires, seats }) => expires >= Date.now() || seats.some(isBeingJudged));
    const earlierFill = this.#all.findLast(({ responseId, fill }) => fill && responseId === ids[0])?.fill;
    const isRetryOf = (id: string) => (each: Rollout) => each.vacated && each.responseId === id;
    const group: CountedGroup = this.groups.findLast(({ seats }) => ids.every((id) => seats.some(isRetryOf(id)))) ??
      this.groups.find(({ seats }) => size === undefined || seats.length + ids.length <= size) ?? {
        seats: [],
        size,
        expires: 0,
      };
    const ours = ids.map((responseId) => {
      const retried = group.seats.findIndex(isRetryOf(responseId));
      const rollout: Rollout = { responseId, burst: this.#burst };
      group.seats[retried < 0 ? group.seats.length : retried] = rollout;
      return rollout;
    });
    group.seats.splice(0, group.seats.length - mostRollouts);
    const expires = Date.now() + (size === undefined ? unsizedWindowMs : sizedWindowMs);
    if (group.expires > 0) group.gapMs = Math.max(group.gapMs ?? 0, expires - group.expires);
    group.expires = expires;
    if (!this.groups.includes(group)) this.groups = [...this.groups, group].slice(-mostGroups);

    const update = (change: (index: number) => Partial<Rollout>) => {
      for (const [index, each] of ours.entries()) Object.assign(each, change(index));
      this.store(this.groups);
      this.#changed.resolve();
      this.#changed = deferred();
    };
    return {
      record: (counted) => update((index) => counted[index] ?? { reward: null }),
      vacate: () => update(() => ({ vacated: true })),
      siblings: async (deadline) => {
        const isResend = earlierFill && size !== undefined && (await this.#isResend(group, deadline));
        if (isResend) group.seats = group.seats.filter((each) => !ours.includes(each));
        const fill = isResend
          ? { ...earlierFill, approximate: earlierFill.approximate || this.grouping.step === undefined }
          : await this.#meanOf(group, deadline);
        update(() => (fill.mean === undefined ? {} : { fill }));
        return fill;
      },
    };
  }

  get #all(): Rollout[] {
    return this.groups.flatMap(({ seats }) => seats);
  }

  get #inBurst(): Rollout[] {
    return this.#all.filter(({ burst }) => burst === this.#burst);
  }

  /** The same text may also be a later step's. If so, it makes up a whole group with those that come beside it. */
  async #isResend(group: CountedGroup, deadline: number): Promise<boolean> {
    if (this.grouping.step !== undefined) return true;
    const size = this.grouping.group_size as number;
    // Siblings that came slowly before will come slowly again.
    const slowWaitMs = Math.max(resendWaitMs, ...this.groups.map(({ gapMs = 0 }) => 2 * gapMs));
    const isWhole = () => this.#inBurst.length >= size || group.seats.length === size;
    const until = () => Math.min(deadline, Date.now() + (isWhole() ? resendWaitMs : slowWaitMs));
    while (this.#inBurst.length <= size && (await this.#changesBy(until())));
    return this.#inBurst.length > size || !isWhole();
  }

  async #meanOf(group: CountedGroup, deadline: number): Promise<SiblingMean> {
    const { group_size: size, step } = this.grouping;
    // One short group puts every later count out, so a burst that fills a group is the better guide.
    const isBurstWhole = () => size !== undefined && this.#inBurst.length >= size;
    const siblings = () => (isBurstWhole() ? this.#inBurst : group.seats);
    const isComplete = () => siblings().length >= (size ?? 0) && !siblings().some(isBeingJudged);
    while (!isComplete() && (await this.#changesBy(deadline)));

    // A resend comes in a later burst than its original, and looks just like a twin.
    const mayHoldResend = siblings().some((a) =>
      siblings().some((b) => a.responseId === b.responseId && a.burst !== b.burst),
    );
    const isOwnGroup = isBurstWhole() || (step !== undefined && this.groups.length === 1 && !mayHoldResend);
    return siblingMean(siblings(), !(isOwnGroup && isComplete() && siblings().length === size));
  }

  async #changesBy(time: number): Promise<boolean> {
    const expiry = deferred<boolean>();
    const timer = setTimeout(() => expiry.resolve(false), time - Date.now());
    return Promise.race([this.#changed.promise.then(() => true), expiry.promise]).finally(() => clearTimeout(timer));
  }
}

function isBeingJudged({ reward }: Rollout): boolean {
  return reward === undefined;
}
