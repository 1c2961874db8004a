import { expect, it } from "vitest";
import { completion, plantedReply } from "../support/scripted-judge.ts";
import { criteriaOf, fresh, get, judge, pause, score } from "../support/service.ts";

const numbered = (count) => Array.from({ length: count }, (_, index) => `ant ${index}`);
const stall = ({ signal }) => new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));

it("hedges a stalled call, and its two stalled hedges, then hangs up on all and counts them", async () => {
  const run = fresh();
  judge.script = (call) =>
    call.answer === "ant 3" && judge.calls.filter(({ answer }) => answer === "ant 3").length < 4
      ? stall(call)
      : undefined;
  const { rewards } = await score({ responses: numbered(32) }, { judge: "stalling", run, deadline_s: 30 });
  expect(rewards).toEqual(Array(32).fill(0.25));
  expect([judge.calls.length, judge.active, (await get(`/v1/runs/${run}`)).body.usage.judge_calls]).toEqual([
    35, 0, 35,
  ]);
});

it("sends a hedge again if it is refused", async () => {
  const refuse = () => Response.json({ error: { message: "Too many requests" } }, { status: 429 });
  judge.script = (call) =>
    call.answer === "ant 3"
      ? [stall, refuse][judge.calls.filter(({ answer }) => answer === "ant 3").length - 1]?.(call)
      : undefined;
  const { rewards } = await score({ responses: numbered(32) }, { judge: "stalling", deadline_s: 30 });
  expect([rewards, judge.calls.length]).toEqual([Array(32).fill(0.25), 34]);
});

it("sends long responses first", async () => {
  const responses = [2, 9, 5].map((thousands) => "a".repeat(1000 * thousands));
  await score({ responses }, { judge: "serial" });
  expect(judge.calls.map(({ answer }) => answer.length)).toEqual([9000, 5000, 2000]);
});

it("holds a group's calls until its first has primed a judge that caches", async () => {
  const longRubric = criteriaOf({ [`ant ${"long ".repeat(300)}`]: 1 });
  const activeAtStart = [];
  judge.script = async () => {
    activeAtStart.push(judge.active);
    await pause(150);
  };
  await score({ responses: numbered(16) }, { judge: "caching" });
  await pause(50);
  activeAtStart.length = 0;
  await score({ rubric: longRubric, responses: numbered(4) }, { judge: "caching" });
  expect(activeAtStart).toEqual([1, 1, 2, 3]);
});

it("sends nothing while the judge's stated rate limit is used up", async () => {
  const times = [];
  judge.script = (call) => {
    const reply = completion(JSON.stringify(plantedReply(call)));
    if (times.push(Date.now()) > 1) return reply;
    reply.headers.set("x-ratelimit-remaining-requests", "0");
    reply.headers.set("x-ratelimit-reset-requests", "0m0.6s");
    return reply;
  };
  await score({ responses: ["ant", "bee"] }, { judge: "metered" });
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(595);
});
