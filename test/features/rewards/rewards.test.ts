import { abortAllDurableObjects } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { describe, expect, it, vi } from "vitest";
import { failure } from "../../support/scripted-judge.ts";
import { criteriaOf, fresh, holdJudge, judge, pause, post, quarters, score } from "../../support/service.ts";

const fever = {
  criteria: criteriaOf({ age: 8, aspirin: -6 }),
  dimensions: [
    { name: "Triage", description: "Asks the [[age]].", failure_clause: "Fails on delay.", criteria: [0, 1] },
  ],
};

describe("rewards", () => {
  it("shows the judge descriptions but not criteria, under protocol", async () => {
    const { body } = await post("/v1/rewards", {
      method: "protocol",
      groups: [{ prompt: fresh(), rubric: fever, responses: ["age?", "rest"] }],
    });
    expect(body).toMatchObject({
      scorer: expect.stringMatching(/^sc_/),
      usage: { judge_calls: 2, generator_calls: 0 },
    });
    expect(body.groups[0]).toMatchObject({ rubric_id: expect.stringMatching(/^rb_/), rewards: [1, 0] });
    expect(body.groups[0].advantages[0]).toBeCloseTo(Math.SQRT1_2, 5);
    expect(judge.calls[0].user).toContain("Failure clause: Fails on delay.");
    expect(judge.calls[0].user).not.toContain("aspirin");
  });

  it("asks whether a penalised thing is present, and subtracts it", async () => {
    const { rewards, results } = await score({
      rubric: criteriaOf({ dose: 4, aspirin: -2 }),
      responses: ["dose", "dose aspirin", "aspirin"],
    });
    expect(rewards).toEqual([1, 0.5, 0]);
    expect(results[2].unclipped).toBe(-0.5);
    expect(judge.calls[0].system).toContain("be that good or bad");
  });

  it("ranks the clean answer higher for a positive RaR pitfall and for a signed penalty", async () => {
    const pitfall = [
      { description: "Essential Criteria: Says [[dose]].", weight: 1 },
      { description: "Pitfall Criteria: Avoids [[aspirin]].", weight: 0.9 },
    ];
    const responses = ["dose", "dose aspirin"];
    expect((await score({ rubric: pitfall, responses })).rewards).toEqual([1, 1 / 1.9]);
    expect(judge.calls[0].items[1]).toMatch(/^\[mistake\] Avoids/);
    expect((await score({ rubric: criteriaOf({ dose: 1, aspirin: -0.9 }), responses })).rewards).toEqual([1, 1 - 0.9]);
  });

  it("takes a rubric as a JSON string, a stored id or a compilation's id", async () => {
    const first = await score({ rubric: JSON.stringify(fever), responses: ["age"] }, { method: "protocol" });
    for (const rubric of [first.rubric_id, first.compilation_id]) {
      const again = await score({ prompt: undefined, rubric, responses: ["age"] }, { method: "protocol" });
      expect(again).toMatchObject({ rubric_id: first.rubric_id, compilation_id: first.compilation_id, rewards: [1] });
    }
    expect(judge.calls).toHaveLength(1);
  });

  it("uses a request's own dimensions over the stored ones", async () => {
    const prompt = fresh();
    const other = { ...fever, dimensions: [{ description: "Says [[rest]].", criteria: [0, 1] }] };
    const first = await score({ prompt, rubric: fever, responses: ["rest"] }, { method: "protocol" });
    const second = await score({ prompt, rubric: other, responses: ["rest"] }, { method: "protocol" });
    const byId = await score({ prompt, rubric: first.rubric_id, responses: ["rest"] }, { method: "protocol" });
    expect([first.rewards, second.rewards, byId.rewards]).toEqual([[0], [1], [0]]);
  });

  it("lets neither a trainer's key nor bare groupings set a rubric's default dimensions", async () => {
    const prompt = fresh();
    const { key } = (await post("/v1/keys", { name: "trainer" })).body;
    await score({ prompt, rubric: fever, responses: ["age"] }, { method: "protocol" }, { key });
    await score(
      { prompt, rubric: { ...fever, dimensions: [{ criteria: [0, 1] }] }, responses: ["age"] },
      { method: "raw-and" },
    );
    expect(
      (await score({ prompt, rubric: fever.criteria, responses: ["age"] }, { method: "protocol" })).body.usage
        .generator_calls,
    ).toBeGreaterThan(0);
  });

  it("does not take a question about <think> for a template that opens it", async () => {
    expect((await score({ prompt: `${fresh()} Explain the tag <think>`, responses: ["ant"] })).rewards).toEqual([0.25]);
  });

  it("gives an empty answer the minimum with no call, even where silence would avoid every pitfall", async () => {
    const rubric = [{ text: "Says [[aspirin]].", category: "pitfall" }];
    const { rewards } = await score({
      rubric,
      responses: ["", " <|im_end|>", "<think>on and on", [{ role: "assistant", reasoning_content: "hm" }]],
    });
    expect(rewards).toEqual([0, 0, 0, 0]);
    expect(judge.calls).toEqual([]);
  });

  it("refuses a request whose responses mostly have a lone closing tag, until told what it means", async () => {
    const responses = ["ant</think>bee", "ant</think>cow", "ant bee</think>"];
    expect((await score({ responses })).body).toMatchObject({ code: "thinking_unclear", pointer: "/thinking" });
    expect((await score({ responses }, { thinking: "prefilled" })).rewards).toEqual([0.25, 0.25, 0]);
    expect((await score({ responses }, { thinking: "none" })).rewards).toEqual([0.5, 0.5, 0.5]);
  });

  it("scores more responses than D1 takes parameters", async () => {
    const group = { prompt: fresh(), responses: Array.from({ length: 256 }, (_, index) => `ant ${index}`) };
    expect((await score(group)).rewards).toEqual(Array(256).fill(0.25));
    expect((await score(group)).body.usage).toMatchObject({ judge_calls: 0, reused_calls: 256 });
  });

  it("stores neither responses nor unasked reasons", async () => {
    const secret = fresh();
    judge.script = () => ({ 1: { reason: secret, verdict: true } });
    await score({ rubric: ["Says it."], responses: [secret] });
    for (const table of ["verdicts", "rubrics", "usage"]) {
      expect(JSON.stringify((await env.DB.prepare(`select * from ${table}`).all()).results)).not.toContain(secret);
    }
  });

  it("returns what it has judged when D1 refuses the write, and says so", async () => {
    const logged = vi.spyOn(console, "log").mockImplementation(() => {});
    await env.DB.exec("create trigger full before insert on verdicts begin select raise(fail, 'disk full'); end");
    const { rewards, body } = await score({ responses: ["ant"] }).finally(() => env.DB.exec("drop trigger full"));
    expect(rewards).toEqual([0.25]);
    expect(body.warnings).toEqual([expect.stringContaining("refused a write")]);
    expect(logged.mock.calls.join()).toContain("disk full");
  });
});

describe("the same question", () => {
  const eight = () => ({
    prompt: fresh(),
    responses: Array.from({ length: 8 }, (_, index) => `${index % 2 ? "ant" : "ant bee"} ${index}`),
  });

  it("is paid for once by 20 concurrent requests, and not at all after a restart", async () => {
    const group = eight();
    judge.script = () => pause(30);
    const replies = await Promise.all(Array.from({ length: 20 }, () => score(group)));
    await abortAllDurableObjects();
    replies.push(await score(group));
    expect(judge.calls).toHaveLength(8);
    expect(replies.reduce((calls, { body }) => calls + body.usage.judge_calls, 0)).toBe(8);
    for (const { rewards } of replies) expect(rewards).toEqual([0.5, 0.25, 0.5, 0.25, 0.5, 0.25, 0.5, 0.25]);
  });

  it("gets the same request whatever its siblings and its place", async () => {
    const prompt = fresh();
    await score({ prompt, responses: ["ant", "bee", "ant"] });
    await score({ prompt, responses: ["cow", "ant"] });
    expect(judge.calls.map(({ answer }) => answer).sort()).toEqual(["ant", "bee", "cow"]);
  });

  it("is asked anew of another judge, or for reasons", async () => {
    const group = { prompt: fresh(), responses: ["ant"] };
    const replies = [
      await score(group),
      await score(group, { judge: "narrow" }),
      await score(group, { reasons: true }),
    ];
    expect(judge.calls).toHaveLength(3);
    expect(new Set(replies.map(({ body }) => body.scorer)).size).toBe(3);
    expect(replies[2].results[0].verdicts[0]).toEqual({ on: "criterion", index: 0, value: 1, reason: "Planted." });
  });

  it("is picked up by a retry after the deadline", async () => {
    const group = eight();
    const open = holdJudge();
    expect((await score(group, { deadline_s: 0.05 })).body).toMatchObject({ status: 504, retryable: true });
    open();
    expect((await score(group)).rewards).not.toContain(null);
    expect(judge.calls).toHaveLength(8);
  });
});

describe("the judge's gate", () => {
  it("holds one cap over 512 posts, some of them resent", async () => {
    judge.script = () => pause(10);
    const groups = Array.from({ length: 64 }, fresh).flatMap((prompt) =>
      Array.from({ length: 8 }, (_, index) => ({ prompt, responses: [`ant ${index}`] })),
    );
    const replies = await Promise.all(
      [...groups, ...groups.slice(0, 64)].map((group) => score(group, { judge: "narrow" })),
    );
    expect(replies.flatMap(({ rewards }) => rewards)).toEqual(Array(576).fill(0.25));
    expect(judge.calls).toHaveLength(512);
    expect(judge.mostActive).toBeLessThanOrEqual(16);
    expect(judge.mostActive).toBeGreaterThan(1);
  });

  it("finds a limit that it was not told", async () => {
    judge.script = () => (judge.active > 8 ? failure(429) : pause(20));
    const groups = Array.from({ length: 24 }, () => ({
      prompt: fresh(),
      rubric: quarters,
      responses: [..."abcdefgh"],
    }));
    const { body } = await post("/v1/rewards", { method: "explicit", judge: "throttled", groups });
    expect(body.summary).toMatchObject({ scored: 192, total: 192 });
    expect(judge.calls.length).toBeLessThan(2 * 192);
  });

  it("stops the queue at a fault of the whole judge, and leaks no slot", async () => {
    judge.script = () => pause(50).then(() => failure(401));
    const groups = Array.from({ length: 4 }, () => ({ prompt: fresh(), rubric: quarters, responses: [..."abcdefgh"] }));
    expect((await post("/v1/rewards", { method: "explicit", judge: "serial", groups })).body.code).toBe(
      "judge_auth_failed",
    );
    await pause(300);
    expect(judge.calls.length).toBeLessThanOrEqual(4);
    judge.script = () => undefined;
    expect((await score({ responses: ["ant", "bee"] }, { judge: "serial", deadline_s: 5 })).rewards).toEqual([
      0.25, 0.25,
    ]);
  });
});
