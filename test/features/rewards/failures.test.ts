import { abortAllDurableObjects } from "cloudflare:test";
import { describe, expect, it } from "vitest";
import { failure } from "../../support/scripted-judge.ts";
import { fresh, get, judge, pause, post, quarters, score } from "../../support/service.ts";

function breakJudge() {
  judge.script = ({ answer }) => {
    if (answer.includes("LONG")) return failure(400, "This model's maximum context length is 8192 tokens");
    return answer.includes("BREAK") ? failure(500) : undefined;
  };
}

const four = ["ant bee", "ant bee cow", "BREAK", "ant bee cow dog"];
const filling = () => ({ on_failure: "fill", run: fresh() });

describe("an unscored response", () => {
  it("is null, in its place, and left out of the mean", async () => {
    breakJudge();
    const { rewards, advantages, results, body } = await score({ responses: four }, { advantage: "mean" });
    expect(rewards).toEqual([0.5, 0.75, null, 1]);
    expect(advantages).toEqual([-0.25, 0, 0, 0.25]);
    expect(results[2]).toMatchObject({ status: "unscored", error: { code: "judge_error" } });
    expect(body.summary).toMatchObject({ scored: 3, total: 4, mean_reward: 0.75 });
  });

  it("is not cached", async () => {
    const group = { prompt: fresh(), responses: ["ant BREAK"] };
    breakJudge();
    await score(group);
    judge.script = () => undefined;
    expect((await score(group)).rewards).toEqual([0.25]);
  });

  it("fails the request under on_failure: error", async () => {
    breakJudge();
    const { body } = await score({ responses: four }, { on_failure: "error" });
    expect(body).toMatchObject({ status: 502, code: "response_unscored", pointer: "/groups/0/responses/2" });
  });

  it("gets its siblings' mean under fill, flagged", async () => {
    breakJudge();
    const { rewards, results } = await score({ responses: four }, filling());
    expect(rewards).toEqual([0.5, 0.75, 0.75, 1]);
    expect(results[2]).toMatchObject({ status: "unscored", filled: "sibling_mean" });
  });

  it("counts as the minimum, less its length penalty, if it broke the judge itself", async () => {
    breakJudge();
    const group = { responses: ["ant bee", "LONG"], lengths: [10, 9000] };
    const options = { advantage: "mean", length_penalty: {} };
    expect(await score(group, options)).toMatchObject({ rewards: [0.5, null], advantages: [0.5, -0.5] });
    expect(await score(group, { ...options, ...filling() })).toMatchObject({
      rewards: [0.5, -0.5],
      advantages: [0.5, -0.5],
    });
  });

  it("gets the mean of its siblings' final rewards, a minimum included, so that its advantage is 0", async () => {
    breakJudge();
    const responses = ["ant bee cow dog", "ant bee cow dog!", "LONG", "BREAK"];
    expect((await score({ responses }, filling())).rewards).toEqual([1, 1, 0, 2 / 3]);
    const [prompt, options] = [fresh(), { ...filling(), group_size: 4 }];
    const apart = await Promise.all(responses.map((each) => score({ prompt, responses: [each] }, options)));
    expect(apart.flatMap(({ rewards }) => rewards)).toEqual([1, 1, 0, 2 / 3]);
  });

  it("is never above a long wrong answer when it has none, or broke the judge", async () => {
    breakJudge();
    const responses = ["<think>never closes", "", "LONG", "wrong ".repeat(9), "wrong"];
    const options = { ...filling(), length_penalty: { unit: "characters", start: 10, end: 20 } };
    expect((await score({ responses }, options)).rewards).toEqual([-0.5, -0.5, -0.5, -0.5, 0]);
  });

  it("cannot stop its run by breaking the judge often, but raises an alarm", async () => {
    breakJudge();
    const options = { ...filling(), step: 1 };
    const responses = Array.from({ length: 200 }, (_, index) => (index < 11 ? `LONG ${index}` : "ant"));
    expect((await score({ responses }, options)).rewards).toEqual(responses.map((each) => (each === "ant" ? 0.25 : 0)));
    expect((await score({ responses: ["ant", "BREAK"] }, options)).rewards).toEqual([0.25, 0.25]);
    const alarms = async () => (await get(`/v1/runs/${options.run}`)).body.alarms.map(({ code }) => code);
    await expect.poll(alarms).toEqual(["rising_failures"]);
  });

  it("is an error under fill when no sibling was scored", async () => {
    breakJudge();
    expect((await score({ responses: ["BREAK 1", "BREAK 2"] }, filling())).body.code).toBe("response_unscored");
  });

  it("is an error under fill once over 5% of the last 200 failed, until they have passed", async () => {
    breakJudge();
    const options = filling();
    const statuses = [];
    for (let count = 0; count < 11; count++)
      statuses.push((await score({ responses: ["ant", "BREAK"] }, options)).body.code);
    expect(statuses).toEqual([...Array(10).fill(undefined), "too_many_failures"]);
    await score({ responses: Array(200).fill("") }, options);
    expect((await score({ responses: ["ant", "BREAK"] }, options)).rewards).toEqual([0.25, 0.25]);
  });

  it("is an error under fill when failures crowd any part of a large group", async () => {
    breakJudge();
    const responses = Array.from({ length: 256 }, (_, index) => (index < 20 || index === 255 ? "BREAK" : "ant"));
    expect((await score({ responses }, filling())).body.code).toBe("too_many_failures");
  });

  it("counts once however often it is resent", async () => {
    breakJudge();
    const request = [{ prompt: fresh(), responses: ["ant", "BREAK"] }, filling()];
    for (let count = 0; count < 12; count++) expect((await score(...request)).status).toBe(200);
  });

  it("gets the minimum under fill if it is past our own limit, and the run goes on", async () => {
    expect((await score({ responses: ["ant", "ant ".repeat(100_001)] }, filling())).rewards).toEqual([0.25, 0]);
  });

  it("is filled in a large step with 2% failures, though they all finish last", async () => {
    breakJudge();
    const groups = Array.from({ length: 16 }, () => ({
      prompt: fresh(),
      rubric: quarters,
      responses: ["BREAK", ...Array(49).fill("ant")],
    }));
    expect((await post("/v1/rewards", { method: "explicit", ...filling(), groups })).body.summary.scored).toBe(784);
  });
});

describe("a response is not blamed", () => {
  const overflow = () => failure(400, "This model's maximum context length is 8192 tokens");

  it.each(["null", "fill"])("for a prompt and rubric that alone are too long, under %s", async (on_failure) => {
    judge.script = overflow;
    const { body } = await score({ responses: ["ant", "bee"] }, { on_failure });
    expect(body).toMatchObject({ status: 413, pointer: "/groups/0/prompt", retryable: false });
  });

  it("for a prompt that the filter refuses", async () => {
    judge.script = () => failure(400, "Blocked by the content filter");
    const { results, advantages } = await score({ responses: ["ant", ""] });
    expect(results[0].error).toMatchObject({ code: "judge_rejected", message: expect.stringContaining("prompt") });
    expect(advantages).toEqual([0, 0]);
  });

  it("for a reply that would be unreadable whatever it said", async () => {
    judge.script = () => "No.";
    expect((await score({ responses: ['{"1": true}'] })).results[0].error.code).toBe("reply_unreadable");
  });

  it("while it is unknown whether the prompt alone passes", async () => {
    judge.script = ({ answer }) => (answer === "LONG" ? overflow() : failure(500));
    expect((await score({ responses: ["LONG"] })).results[0].error.code).toBe("judge_error");
  });

  it("without one call, paid for once, that shows the prompt to pass", async () => {
    breakJudge();
    const prompt = fresh();
    await score({ prompt, responses: ["LONG 1", "LONG 2"] });
    expect((await score({ prompt, responses: ["LONG 3"] })).results[0].error.code).toBe("response_too_long");
    expect(judge.calls.filter(({ answer }) => !answer.includes("LONG"))).toHaveLength(1);
  });
});

describe("siblings that arrive one per request", () => {
  function sender(options) {
    const prompt = fresh();
    const shared = { ...filling(), ...options };
    breakJudge();
    return (response, more) => score({ prompt, responses: [response] }, { ...shared, ...more });
  }

  it("are waited for, and kept apart from the next epoch's", async () => {
    const send = sender({ group_size: 3 });
    for (const [siblings, mean] of [
      [["ant", "ant bee cow"], 0.5],
      [["ant bee", "ant bee cow dog"], 0.75],
    ]) {
      const failing = send("BREAK");
      await pause(100);
      for (const sibling of siblings) await send(sibling);
      const { rewards, results } = await failing;
      expect(rewards).toEqual([mean]);
      expect(results[0].approximate).toBeUndefined();
    }
  });

  it("count twice when two rollouts are the same text", async () => {
    const send = sender({ group_size: 4 });
    for (const sibling of ["ant", "ant", "ant bee cow dog"]) await send(sibling);
    expect((await send("BREAK")).rewards).toEqual([0.5]);
  });

  it("are remembered across an eviction", async () => {
    const send = sender({ group_size: 2 });
    await send("ant bee cow");
    await abortAllDurableObjects();
    expect((await send("BREAK", { deadline_s: 5 })).rewards).toEqual([0.75]);
  });

  it("are not outnumbered by a retry", async () => {
    const send = sender({ group_size: 3 });
    expect((await send("BREAK", { deadline_s: 0.3 })).status).toBeGreaterThanOrEqual(500);
    await send("ant");
    const retried = send("BREAK");
    await pause(100);
    await send("ant bee cow");
    expect((await retried).rewards).toEqual([0.5]);
  });

  it("give an approximate fill at the deadline, or when the size is unknown", async () => {
    for (const send of [sender({ group_size: 8, deadline_s: 1.5 }), sender({})]) {
      await send("ant bee");
      expect(await send("BREAK")).toMatchObject({ rewards: [0.5], results: [{ approximate: true }] });
    }
  });

  it("give a failure that is resent after its reply was lost the same fill", async () => {
    const send = sender({ group_size: 2, deadline_s: 1.5 });
    await send("ant");
    expect([(await send("BREAK")).rewards, (await send("BREAK")).rewards]).toEqual([[0.25], [0.25]]);
  });

  it("give a failure whose text recurs its own epoch's mean, however slowly they come", async () => {
    const send = sender({ group_size: 2 });
    for (const [sibling, gapMs, mean] of [
      ["ant", 1300, 0.25],
      ["ant bee cow", 2200, 0.75],
    ]) {
      const failing = send("BREAK");
      await pause(gapMs);
      await send(sibling);
      expect((await failing).rewards).toEqual([mean]);
    }
  });

  it("give a resend its own fill, and the next step's failure its own, when they come together", async () => {
    const send = sender({ group_size: 3 });
    const first = await Promise.all(["BREAK", "ant", "ant bee cow"].map((each) => send(each)));
    const second = await Promise.all(["BREAK", "ant bee", "ant bee cow dog", "BREAK 2"].map((each) => send(each)));
    expect([first[0], second[0], second[3]].map(({ rewards }) => rewards)).toEqual([[0.5], [0.5], [0.75]]);
  });

  it("give a resend the same reply at once where the step is known", async () => {
    const send = sender({ group_size: 2, step: 1 });
    await send("ant");
    const { rewards, results } = await send("BREAK");
    expect(results[0].approximate).toBeUndefined();
    expect(await send("BREAK")).toMatchObject({ rewards, results });
    expect((await send("BREAK")).results[0].approximate).toBeUndefined();
  });

  it("are a step's own after a step that came short", async () => {
    const send = sender({ group_size: 3 });
    await Promise.all([send("none"), send("nothing")]);
    for (const [step, sibling, mean] of [
      [2, "ant bee cow dog", 1],
      [3, "ant", 0.25],
    ]) {
      const [failed] = await Promise.all([`BREAK ${step}`, sibling, `${sibling}!`].map((each) => send(each)));
      expect(failed.rewards).toEqual([mean]);
    }
  });

  it("are flagged approximate when some may be an earlier step's", async () => {
    const send = sender({ group_size: 3 });
    await Promise.all([send("ant"), send("bee")]);
    expect((await send("BREAK")).results[0].approximate).toBe(true);
  });

  it("are flagged approximate when one may be a resend", async () => {
    const send = sender({ group_size: 3, step: 1 });
    for (const response of ["ant", "ant"]) await send(response);
    expect((await send("BREAK")).results[0].approximate).toBe(true);
  });

  it("are flagged approximate when a resend may have shifted an epoch", async () => {
    const send = sender({ group_size: 2 });
    for (const response of ["ant", "ant", "ant bee"]) await send(response);
    expect((await send("BREAK")).results[0].approximate).toBe(true);
  });

  it("never come from another run or step", async () => {
    const send = sender({ step: 1 });
    await send("ant");
    expect((await send("BREAK", { step: 2 })).body.code).toBe("response_unscored");
    expect((await send("BREAK", { run: fresh() })).body.code).toBe("response_unscored");
  });

  it("all get errors when the judge is down, though the epoch before was scored", async () => {
    const send = sender({ group_size: 2 });
    await Promise.all([send("ant"), send("bee")]);
    const replies = await Promise.all([send("BREAK 1"), send("BREAK 2")]);
    expect(replies.map(({ status }) => status)).toEqual([502, 502]);
  });
});
