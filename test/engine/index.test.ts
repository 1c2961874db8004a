import { describe, expect, it, vi } from "vitest";
import { createScorer, Problem } from "../../src/engine/index.ts";
import { loopbackJudge } from "../support/loopback-judge.ts";
import { quarters } from "../support/scoring.ts";
import { failure } from "../support/scripted-judge.ts";

async function setUp(settings = {}) {
  // These go over a real connection.
  vi.mocked(fetch).mockRestore();
  const { judge, base_url } = await loopbackJudge();
  return { judge, scorer: createScorer({ judge: { base_url, model: "scripted", retry_delay_ms: 1, ...settings } }) };
}

const requestOf = (responses, options = {}, rubric = quarters) => ({
  method: "explicit",
  ...options,
  groups: [{ prompt: "Name animals.", rubric, responses }],
});
const rewardsIn = ({ groups }) => groups[0].rewards;

it("scores a group, with the judge's key", async () => {
  const { judge, scorer } = await setUp({ api_key: "secret" });
  const reply = await scorer.rewards(requestOf(["ant bee cow", "ant"], { advantage: "mean" }));
  expect(reply.groups).toMatchObject([{ rewards: [0.75, 0.25], advantages: [0.25, -0.25] }]);
  expect(judge.calls.map(({ headers }) => headers.get("authorization"))).toEqual(["Bearer secret", "Bearer secret"]);
});

it("pays once for equal calls, at once or later", async () => {
  const { judge, scorer } = await setUp();
  const send = () => scorer.rewards(requestOf(["ant", "ant bee"]));
  const replies = [...(await Promise.all([send(), send()])), await send()];
  expect(replies.map(rewardsIn)).toEqual(Array(3).fill([0.25, 0.5]));
  expect([judge.calls.length, replies.map(({ usage }) => usage.judge_calls).sort()]).toEqual([2, [0, 0, 2]]);
});

it("compiles a rubric once for protocol, and then knows both by their ids", async () => {
  const { judge, scorer } = await setUp();
  const send = (response, rubric) => scorer.rewards(requestOf([response], { method: "protocol" }, rubric));
  const replies = await Promise.all([send("ant bee"), send("bee cow dog")]);
  const [{ rubric_id, compilation_id }] = replies[0].groups;
  replies.push(await send("ant"), await send("ant", rubric_id), await send("ant", compilation_id));
  expect(replies.flatMap(rewardsIn)).toEqual([0.25, 0.75, 0.25, 0.25, 0.25]);
  expect(judge.callsFor("draft")).toHaveLength(1);
});

it("asks again after a fault, and keeps no failure", async () => {
  const { judge, scorer } = await setUp();
  judge.script = (_, count) => (count < 8 ? failure(500) : undefined);
  expect(rewardsIn(await scorer.rewards(requestOf(["ant"])))).toEqual([null]);
  expect([rewardsIn(await scorer.rewards(requestOf(["ant"]))), judge.calls.length]).toEqual([[0.25], 8]);
});

it("fills from siblings that come one to a call", async () => {
  const { judge, scorer } = await setUp();
  judge.script = ({ answer }) => (answer === "breaks" ? failure(500) : undefined);
  const send = (response) => scorer.rewards(requestOf([response], { on_failure: "fill", group_size: 3 }));
  const replies = await Promise.all(["breaks", "ant", "ant bee cow"].map(send));
  expect(replies.flatMap(rewardsIn)).toEqual([0.5, 0.25, 0.75]);
});

it("holds a run's scorer fixed", async () => {
  const { scorer } = await setUp();
  await scorer.rewards(requestOf(["ant"], { run: "r" }));
  const changed = scorer.rewards(requestOf(["ant"], { run: "r", method: "single" }));
  await expect(changed).rejects.toMatchObject({ code: "scorer_changed" });
});

it("reads a request as it was when sent, and as JSON would carry it", async () => {
  const { scorer } = await setUp();
  const request = requestOf(["ant"], { unset: undefined }, structuredClone(quarters));
  const reply = scorer.rewards(request);
  request.groups[0].rubric.pop();
  expect(rewardsIn(await reply)).toEqual([0.25]);
});

describe("throws a Problem", () => {
  const circle = { text: "A" };
  circle.tags = circle;

  it.each([
    ["no request", undefined, "invalid_request", "groups: is required."],
    ["a misspelt method", requestOf(["a"], { method: "explict" }), "invalid_request", 'Did you mean "explicit"?'],
    ["an unknown judge", requestOf(["a"], { judge: "other" }), "invalid_request", "No judge has that name"],
    ["an empty rubric", requestOf(["a"], {}, []), "invalid_rubric", "no criteria"],
    ["NaN", requestOf(["a"], {}, [{ text: "A", weight: Number.NaN }]), "malformed_json", '"weight" is NaN'],
    ["a BigInt", requestOf(["a"], { step: 1n }), "malformed_json", "BigInt"],
    ["a circle", requestOf(["a"], {}, [circle]), "malformed_json", "circular"],
    ["deep nesting", requestOf(["a"], {}, JSON.parse("[".repeat(99) + "]".repeat(99))), "too_large", "nested"],
  ])("for %s, and pays nothing", async (_, request, code, words) => {
    const { judge, scorer } = await setUp();
    const error = await scorer.rewards(request).catch((error) => error);
    expect(error).toBeInstanceOf(Problem);
    expect([error.code, error.message, judge.calls]).toEqual([code, expect.stringContaining(words), []]);
  });

  it.each([
    [undefined, "judge: is required."],
    [{ judge: { base_url: "localhost:8000", model: "m" } }, "judge.base_url: must be a URL"],
    [{ judge: { base_url: "http://judge.test" } }, "judge.model: is required."],
    [{ judge: { base_url: "http://judge.test", model: "m", apiKey: "k" } }, 'Did you mean "api_key"?'],
  ])("for the settings %j", (options, words) => {
    const problem = expect.objectContaining({ code: "not_configured", message: expect.stringContaining(words) });
    expect(() => createScorer(options)).toThrow(problem);
  });

  it("for a key that the judge refuses", async () => {
    const { judge, scorer } = await setUp();
    judge.script = () => failure(401);
    await expect(scorer.rewards(requestOf(["ant"]))).rejects.toMatchObject({ code: "judge_auth_failed" });
  });
});
