import { expect, it } from "vitest";
import { ConcurrencyLimit } from "../../../src/engine/scheduling/concurrency-limit.ts";

/** Rounds of one-second calls against a server of `slots`, which queues or refuses the rest. Gives each round's limit. */
function rounds(count, slots, beyond, limit = new ConcurrencyLimit(undefined)) {
  return Array.from({ length: count }, (_, round) => {
    const sent = limit.value;
    if (beyond === "refuses")
      for (let inFlight = sent; inFlight > slots; ) inFlight -= Number(limit.overloaded(inFlight));
    const served = beyond === "refuses" ? Math.min(sent, slots) : sent;
    for (let call = 1; call <= served; call++) {
      const ahead = round === 0 ? call : served;
      limit.finished(1000 * Math.max(1, ahead / slots), 1000, true);
    }
    return sent;
  });
}

it("finds a limit of 256 in three rounds, and then seldom passes it", () => {
  const limits = rounds(10, 256, "refuses");
  expect(limits[2]).toBeGreaterThanOrEqual(256);
  expect(limits.slice(3).filter((limit) => limit !== 256).length).toBeLessThanOrEqual(2);
});

it.each([4, 64])("keeps a queueing server of %i slots full, with a bounded queue", (slots) => {
  const settled = rounds(30, slots, "queues").at(-1);
  expect(settled).toBeGreaterThanOrEqual(slots);
  expect(settled).toBeLessThanOrEqual(4 * slots);
});

it("never passes a stated cap, and does not grow unused", () => {
  expect(new Set(rounds(10, 999, "queues", new ConcurrencyLimit(16)))).toEqual(new Set([16]));
  const unused = new ConcurrencyLimit(undefined);
  for (let call = 0; call < 500; call++) unused.finished(1000, 1000, false);
  expect(unused.value).toBe(64);
});

it("passes over a stray 429, and recovers from a run of them", () => {
  const limit = new ConcurrencyLimit(32);
  expect([limit.overloaded(2), limit.value]).toEqual([false, 32]);
  for (let call = 0; call < 5; call++) limit.overloaded(1);
  expect(limit.value).toBe(1);
  expect(rounds(25, 999, "queues", limit).at(-1)).toBe(32);
});

it.each([
  [360, 180],
  [4, 2],
  [0, 1],
])("after a step's last calls time out while %i were served, allows %i", (served, allowed) => {
  const limit = new ConcurrencyLimit(undefined, { limit: 400, calmRounds: 14 });
  for (let inFlight = 200; inFlight > 0; inFlight--) limit.overloaded(inFlight, served);
  expect(limit.value).toBe(allowed);
});
