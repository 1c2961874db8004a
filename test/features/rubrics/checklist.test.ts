import { expect, it } from "vitest";
import { plantedReply } from "../../support/scripted-judge.ts";
import { fresh, judge, post, score } from "../../support/service.ts";

const generate = async (request) => (await post("/v1/rubrics/generate", { prompt: fresh(), ...request })).body;

it("writes a checklist from a reference, compiles it, and pays once", async () => {
  const request = { prompt: fresh(), reference: "THE FACTS", domain: "medicine", compile: true };
  const [made, racing] = await Promise.all([generate(request), generate(request)]);
  const later = await generate(request);
  expect(judge.calls.map(({ kind }) => kind)).toEqual(["checklist", "draft"]);
  expect(judge.calls[0]).toMatchObject({
    system: expect.stringContaining("clinician"),
    user: expect.stringContaining("THE FACTS"),
  });
  expect([racing.id, later.id]).toEqual([made.id, made.id]);
  expect(made).toMatchObject({ weighting: "categorical", origin: { with_reference: true, attempts: 1 } });
  expect(
    (await score({ prompt: null, rubric: made.id, responses: ["p0 p1 p2 p3 p4 p5"] }, { method: "protocol" })).rewards,
  ).toEqual([1]);
});

it("lets the category win where the weight disagrees", async () => {
  judge.script = (call) => ({ criteria: plantedReply(call).criteria.map((item) => ({ ...item, weight: 2 })) });
  expect((await generate()).criteria.map(({ weight }) => weight)).toEqual([5, 5, 5, 5, 5, 5, -1]);
});

it("does not count a repeated item, and refuses when too few are left", async () => {
  judge.script = (call) => ({ criteria: Array(9).fill(plantedReply(call).criteria[0]) });
  expect(await generate()).toMatchObject({
    code: "generation_failed",
    detail: expect.stringContaining("1 different items"),
  });
});

it("asks again for a checklist that is not in the prompt's language", async () => {
  const inChinese = (call) => ({
    criteria: plantedReply(call).criteria.map((item, index) => ({ ...item, description: `说明第${index}点。` })),
  });
  judge.script = (call, count) => (count === 2 ? inChinese(call) : undefined);
  expect(await generate({ prompt: "我的宝宝发烧了，该怎么办？" })).toMatchObject({ origin: { attempts: 2 } });
  expect(judge.calls[1].body.messages.at(-1).content).toContain("language of the prompt");
});
