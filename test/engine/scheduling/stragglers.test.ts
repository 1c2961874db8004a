import { expect, it } from "vitest";
import { Stragglers } from "../../../src/engine/scheduling/stragglers.ts";

const start = 1_000_000;

/** Calls that were sent at `sent`, were silent for a second and took two. */
function after(count, sent, stragglers = new Stragglers()) {
  for (let call = 0; call < count; call++)
    stragglers.finished({ ms: 2000, silentMs: 1000, bytes: 1000 }, start + sent + 2000);
  return stragglers;
}

function hedges(stragglers, sent, now, more = {}) {
  return (
    stragglers.examine(
      { bytes: 1000, ageMs: now - sent, silentMs: now - sent, isHedge: false, ...more },
      start + now,
    ) === 0
  );
}

it("hedges a silent call that later ones have passed", () => {
  expect(hedges(after(20, 1500), 0, 3500)).toBe(true);
});

it("does not hedge a call that is talking, or is far longer than the others", () => {
  expect(hedges(after(20, 1500), 0, 3500, { silentMs: 100 })).toBe(false);
  expect(hedges(after(20, 1500), 0, 3500, { bytes: 10_000 })).toBe(false);
});

it("does not hedge a call that waits in a queue which is moving", () => {
  const stragglers = after(20, 0);
  for (let now = 3000; now < 60_000; now += 1000) {
    stragglers.finished({ ms: now, silentMs: now - 1000, bytes: 1000 }, start + now);
    expect(hedges(stragglers, 0, now + 900)).toBe(false);
  }
});

it("hedges the last call of a step once all else has been quiet", () => {
  expect([3000, 4100].map((now) => hedges(after(20, 0), 0, now))).toEqual([false, true]);
});

it("waits long for a lone call, since the whole judge may have slowed", () => {
  expect([12_000, 18_000].map((now) => hedges(after(20, -10), 1995, now))).toEqual([false, true]);
  expect(hedges(new Stragglers(), 0, 100_000)).toBe(false);
});

it("keeps hedges to a twentieth of the calls", () => {
  const stragglers = after(210, 1500);
  expect(Array.from({ length: 100 }, () => hedges(stragglers, 0, 3500)).filter(Boolean)).toHaveLength(2 + 10);
});
