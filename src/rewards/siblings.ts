import type { SiblingRewards } from "./fill.ts";

/** How long after its last arrival a group of known size still takes siblings. Slow rollouts come minutes apart. */
const sizedWindowMs = 600_000;
/** Without a size, only time tells one epoch's rollouts from the next's. */
const unsizedWindowMs = 60_000;
const mostSeats = 256;
const mostCohorts = 8;

interface Seat {
  responseId: string;
  /** Absent while it is being judged, and null if it went unscored. */
  reward?: number | null;
  /** Its caller got an error, so the same response again is a retry and not a twin. */
  vacated?: boolean;
}

/** The rollouts of one prompt in one step. */
interface Cohort {
  seats: Seat[];
  size?: number;
  expires: number;
}

/** One request's place among its siblings. */
export interface Membership {
  record(rewards: (number | null)[]): void;
  vacate(): void;
  /** Waits for the rest of the group, at most until `deadline`. */
  siblings(deadline: number): Promise<SiblingRewards>;
}

interface Family {
  cohorts: Cohort[];
  /** Requests that hold these cohorts in memory. */
  users: number;
  changed: PromiseWithResolvers<void>;
}

/** Brings together the rollouts of a group that arrive one per request. Stored, because the object idles between them. */
export class Siblings {
  readonly #families = new Map<string, Family>();

  constructor(private readonly storage: DurableObjectStorage) {}

  async join<T>(
    key: string,
    ids: string[],
    size: number | undefined,
    work: (member: Membership) => Promise<T>,
  ): Promise<T> {
    const family = this.#families.get(key) ?? this.#load(key);
    family.users += 1;
    const { cohort, seats } = seat(family, ids, size);
    const save = () => {
      this.storage.kv.put(key, family.cohorts);
      family.changed.resolve();
      family.changed = Promise.withResolvers();
    };
    try {
      return await work({
        record(rewards) {
          for (const [index, each] of seats.entries()) each.reward = rewards[index] ?? null;
          save();
        },
        vacate() {
          for (const each of seats) each.vacated = true;
          save();
        },
        siblings: (deadline) => awaitSiblings(family, cohort, deadline).finally(save),
      });
    } finally {
      family.users -= 1;
      if (family.users === 0) this.#families.delete(key);
      if ((await this.storage.getAlarm()) === null) await this.storage.setAlarm(Date.now() + sizedWindowMs);
    }
  }

  /** Deletes expired cohorts, and comes back while any are left. */
  async sweep(): Promise<void> {
    const all = [...this.storage.kv.list<Cohort[]>()];
    const expired = all.filter(([, cohorts]) => cohorts.every(({ expires }) => expires < Date.now()));
    for (const [key] of expired) this.storage.kv.delete(key);
    if (expired.length < all.length) await this.storage.setAlarm(Date.now() + sizedWindowMs);
  }

  #load(key: string): Family {
    const cohorts = this.storage.kv.get<Cohort[]>(key) ?? [];
    // Nobody holds this family, so a seat still being judged was cut off by a restart.
    for (const each of cohorts.flatMap(({ seats }) => seats)) {
      if (each.reward === undefined) Object.assign(each, { reward: null, vacated: true });
    }
    const family = { cohorts, users: 0, changed: Promise.withResolvers<void>() };
    this.#families.set(key, family);
    return family;
  }
}

function seat(family: Family, ids: string[], size: number | undefined): { cohort: Cohort; seats: Seat[] } {
  const live = family.cohorts.filter(({ expires, seats }) => expires >= Date.now() || seats.some(isBeingJudged));
  const isRetryOf = (id: string) => (each: Seat) => each.vacated && each.responseId === id;
  const cohort = live.findLast(({ seats }) => ids.every((id) => seats.some(isRetryOf(id)))) ??
    live.find(({ seats }) => size === undefined || seats.length + ids.length <= size) ?? {
      seats: [],
      size,
      expires: 0,
    };
  const seats = ids.map((responseId) => {
    const retried = cohort.seats.findIndex(isRetryOf(responseId));
    const fresh: Seat = { responseId };
    cohort.seats[retried < 0 ? cohort.seats.length : retried] = fresh;
    return fresh;
  });
  cohort.seats.splice(0, cohort.seats.length - mostSeats);
  cohort.expires = Date.now() + (size === undefined ? unsizedWindowMs : sizedWindowMs);
  family.cohorts = (live.includes(cohort) ? live : [...live, cohort]).slice(-mostCohorts);
  return { cohort, seats };
}

function isBeingJudged({ reward }: Seat): boolean {
  return reward === undefined;
}

async function awaitSiblings(family: Family, cohort: Cohort, deadline: number): Promise<SiblingRewards> {
  const isComplete = () => cohort.seats.length >= (cohort.size ?? 0) && !cohort.seats.some(isBeingJudged);
  const expiry = Promise.withResolvers<"expired">();
  const timer = setTimeout(() => expiry.resolve("expired"), deadline - Date.now());
  while (!isComplete() && (await Promise.race([family.changed.promise, expiry.promise])) !== "expired");
  clearTimeout(timer);
  const rewardsOf = ({ seats }: Cohort) => seats.flatMap(({ reward }) => reward ?? []);
  if (rewardsOf(cohort).length > 0 || isComplete()) {
    return {
      rewards: rewardsOf(cohort),
      approximate: cohort.size === undefined || !isComplete() || mayBeShifted(family),
    };
  }
  // Nobody else came, so this is a resend after a lost reply, and its siblings are those that it had before.
  const hasOurs = ({ seats }: Cohort) =>
    cohort.seats.every((ours) => seats.some(({ responseId }) => responseId === ours.responseId));
  const earlier = family.cohorts.findLast((each) => each !== cohort && hasOurs(each));
  if (earlier) family.cohorts = family.cohorts.filter((each) => each !== cohort);
  return { rewards: earlier ? rewardsOf(earlier) : [], approximate: true };
}

/** A scored response that is resent looks just like a twin, and would push a sibling into the next cohort. */
function mayBeShifted({ cohorts }: Family): boolean {
  const scored = cohorts.flatMap(({ seats }) => seats.filter(({ reward }) => typeof reward === "number"));
  return cohorts.length > 1 && new Set(scored.map(({ responseId }) => responseId)).size < scored.length;
}
