import { abortAllDurableObjects } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import { failure } from "../../support/scripted-judge.ts";
import { fresh, get, holdJudge, judge, pause, post, score, send } from "../../support/service.ts";

const many = (count) => ({ responses: Array.from({ length: count }, (_, index) => `ant ${index}`) });

async function runWith(budget) {
  const run = fresh();
  expect((await send("PUT", `/v1/runs/${run}/budget`, budget)).status).toBe(200);
  return run;
}

describe("a named run", () => {
  it("refuses another scorer, until the change is meant", async () => {
    const run = fresh();
    await score(many(1), { run });
    expect((await score(many(1), { run, reasons: false, draws: 1 })).status).toBe(200);
    await abortAllDurableObjects();
    const { body } = await score(many(1), { run, method: "single" });
    expect(body).toMatchObject({
      status: 409,
      detail: expect.stringContaining('method was "explicit" and is now "single"'),
    });
    expect((await score(many(1), { run, method: "single", allow_scorer_change: true })).status).toBe(200);
    expect((await get(`/v1/runs/${run}`)).body.scorers.map(({ settings }) => settings.method)).toEqual([
      "explicit",
      "single",
    ]);
  });

  it.each([
    ["is refused", () => failure(401)],
    ["gets no reward", () => failure(500)],
  ])("takes no scorer from a request that %s", async (_, script) => {
    const run = fresh();
    judge.script = script;
    await score(many(1), { run, method: "single" });
    judge.script = () => undefined;
    expect((await score(many(1), { run })).status).toBe(200);
    judge.script = script;
    await score(many(1), { run, method: "single", allow_scorer_change: true });
    expect((await get(`/v1/runs/${run}`)).body.scorers.map(({ settings }) => settings.method)).toEqual(["explicit"]);
  });

  it("refuses another generator where dimensions are compiled", async () => {
    const bindings = { ...env, GENERATOR_MODEL: "another" };
    for (const [method, status] of Object.entries({ protocol: 409, explicit: 200 })) {
      const options = { run: fresh(), method };
      await score(many(1), options);
      expect((await score(many(1), options, { bindings })).status).toBe(status);
    }
  });

  it("lets only one of two racing scorers in", async () => {
    const run = fresh();
    const replies = await Promise.all(["explicit", "single"].map((method) => score(many(1), { run, method })));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 409]);
  });

  it("is refused once most of its lone responses have had a lone closing tag", async () => {
    const run = fresh();
    const codes = [];
    for (const response of ["a</think>b", "c</think>d", "e</think>f"])
      codes.push((await score({ responses: [response] }, { run })).body.code);
    expect(codes).toEqual([undefined, undefined, "thinking_unclear"]);
  });

  it("is not stopped by one group with lone closing tags", async () => {
    const run = fresh();
    await score({ responses: Array(20).fill("ant") }, { run });
    expect((await score({ responses: Array(4).fill("ant</think>bee") }, { run })).rewards).toEqual(Array(4).fill(0.5));
  });

  it("refuses the embedded judge unless it is chosen by name", async () => {
    const local = { ...env, JUDGES: "", EMBEDDED_JUDGE: {}, EMBEDDED_MODEL: "tiny" };
    const bindings = Object.fromEntries(Object.entries(local).filter(([name]) => !/^JUDGE_(?!GATE)/.test(name)));
    expect((await score(many(1), { run: fresh() }, { bindings })).body.code).toBe("embedded_judge_refused");
    const rollout = { prompt: fresh(), response: "a", label: ["Says a."] };
    expect((await post("/v1/trainers/slime", rollout, { bindings })).body.code).toBe("embedded_judge_refused");
    expect(judge.calls).toEqual([]);
  });

  it("counts usage by key", async () => {
    const run = fresh();
    const { id, key } = (await post("/v1/keys", { name: "trainer" })).body;
    await Promise.all([score(many(2), { run }), score(many(3), { run }, { key })]);
    const { usage, usage_by_key } = (await get(`/v1/runs/${run}`)).body;
    expect(usage).toMatchObject({ judge_calls: 5, input_tokens: 500, output_tokens: 50 });
    expect(Object.fromEntries(usage_by_key.map((row) => [row.key_id, row.judge_calls]))).toEqual({ admin: 2, [id]: 3 });
    expect((await get("/v1/runs")).body.runs.find(({ name }) => name === run).usage).toEqual(usage);
  });
});

describe("a budget", () => {
  it("in calls holds against racing requests, and is an error, never a reward", async () => {
    const run = await runWith({ calls: 20 });
    const replies = await Promise.all(Array.from({ length: 10 }, () => score(many(4), { run, on_failure: "fill" })));
    expect(judge.calls).toHaveLength(20);
    const refused = replies.filter(({ status }) => status !== 200);
    expect(refused.length).toBeGreaterThanOrEqual(5);
    for (const { body } of refused) expect(body).toMatchObject({ status: 402, code: "budget_spent", retryable: false });
  });

  it.each([[{ tokens: 5000 }], [{ cost: 0.009 }]])(
    "of %j is used up to one call's worst case, and never passed",
    async (budget) => {
      const run = await runWith(budget);
      expect((await score(many(100), { run })).body.code).toBe("budget_spent");
      const { charged, usage } = (await get(`/v1/runs/${run}`)).body;
      expect(charged).toEqual({
        calls: usage.judge_calls,
        tokens: 110 * usage.judge_calls,
        cost: expect.closeTo(usage.cost, 9),
      });
      expect(charged.calls).toBeGreaterThan(20);
      for (const [measure, cap] of Object.entries(budget)) expect(charged[measure]).toBeLessThanOrEqual(cap);
    },
  );

  it("keeps calls that were in flight at a crash charged", async () => {
    const run = await runWith({ calls: 5 });
    const open = holdJudge();
    await score(many(3), { run, deadline_s: 0.05 });
    while (judge.calls.length < 3) await pause(2);
    await abortAllDurableObjects();
    open();
    expect((await score(many(3), { run })).body.code).toBe("budget_spent");
    expect(judge.calls).toHaveLength(5);
  });

  it("counts what was spent before it was set, serves stored verdicts when spent, and can be lifted", async () => {
    const run = fresh();
    const group = { prompt: fresh(), ...many(3) };
    await score(group, { run });
    await send("PUT", `/v1/runs/${run}/budget`, { calls: 3 });
    expect([(await score(many(1), { run })).status, (await score(group, { run })).status]).toEqual([402, 200]);
    await send("PUT", `/v1/runs/${run}/budget`, {});
    expect((await score(many(1), { run })).status).toBe(200);
  });

  it("does not fail another run that shares its question", async () => {
    const group = { prompt: fresh(), ...many(2) };
    const replies = await Promise.all([await runWith({ calls: 0 }), fresh()].map((run) => score(group, { run })));
    expect(replies[1].rewards).toEqual([0.25, 0.25]);
  });

  it("in money refuses a judge with no prices", async () => {
    const { body } = await score(many(1), { run: await runWith({ cost: 1 }), judge: "narrow" });
    expect(body.detail).toContain("has no prices");
    expect(judge.calls).toEqual([]);
  });
});

it("refuses to train on a judge whose context is only guessed", async () => {
  const { body } = await score(many(1), { run: fresh(), judge: "ollama" });
  expect(body).toMatchObject({ code: "not_configured", detail: expect.stringContaining("JUDGE_CONTEXT_TOKENS") });
});
