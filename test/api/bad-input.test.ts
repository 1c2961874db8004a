import { expect, it } from "vitest";
import { limits } from "../../src/core/limits.ts";
import { criteriaOf, fresh, judge, post, quarters } from "../support/service.ts";

const good = () => ({ prompt: fresh(), rubric: quarters, responses: ["ant"] });
const dimensions = (...groups) => ({
  criteria: quarters,
  dimensions: groups.map((criteria) => ({ description: "Does it.", criteria })),
});

async function expectRefusal(request, pointer, detail) {
  const { status, headers, body } = await post("/v1/rewards", { method: "explicit", ...request });
  expect(body).toMatchObject({ status, pointer, retryable: false, detail: expect.stringContaining(detail) });
  expect(Math.floor(status / 100)).toBe(4);
  expect(headers.get("content-type")).toBe("application/problem+json");
  expect(judge.calls).toEqual([]);
}

it.each([
  [{ rubric: [] }, "/rubric", "no criteria"],
  [{ rubric: criteriaOf({ a: 0, b: 0 }) }, "/rubric", "Every weight is 0"],
  [{ rubric: criteriaOf({ a: -1, b: -2 }) }, "/rubric", "positive weight"],
  [{ rubric: criteriaOf({ a: 1, b: "NaN" }) }, "/rubric/1/weight", "not a plain number"],
  [{ rubric: criteriaOf({ a: 1, b: "" }) }, "/rubric/1/weight", "not a plain number"],
  [{ rubric: criteriaOf({ a: 1, b: null }) }, "/rubric/1", "no weight while others do"],
  [{ rubric: criteriaOf({ a: 1e300 }) }, "/rubric/0/weight", "Too big"],
  [{ rubric: [{ text: "a", wieght: -3 }] }, "/rubric/0/wieght", 'Did you mean "weight"'],
  [{ rubric: [{ text: "a", importance: -3 }] }, "/rubric/0/importance", 'Did you mean "weight"'],
  [{ rubric: [{ text: "a", score: "-5" }] }, "/rubric/0/score", 'Did you mean "weight"'],
  [{ rubric: [{ text: "a", weight: { toString: 1 } }] }, "/rubric/0/weight", "not a plain number"],
  [{ responses: [[{ role: "assistant", text: "a" }]] }, "/responses/0/0", "`content`"],
  [{ rubric: [{ text: " ", weight: 1 }] }, "/rubric/0/text", "is empty"],
  [{ rubric: [{ text: "a", rule: { type: "regex", pattern: "(?=a)" } }] }, "/rubric/0/rule/pattern", "RE2"],
  [
    { rubric: [{ criterion: "keywords:existence", points: 1, tags: { verifier: "rule" } }] },
    "/rubric/0",
    "keywords:existence",
  ],
  [{ rubric: "[{'text': 'a'}]" }, "/rubric", "json.dumps"],
  [{ rubric: "rb_0123" }, "/rubric", "not stored"],
  [{ rubric: undefined }, "/rubric", "needs a rubric"],
  [{ rubric: { criteria: quarters, dimension: [] } }, "/rubric/dimension", 'Did you mean "dimensions"'],
  [{ rubric: dimensions([1, 2], [3, 4]) }, "/rubric/dimensions/1/criteria", "they run from 0 to 3"],
  [{ rubric: dimensions([0, 1], [1, 2, 3]) }, "/rubric/dimensions/1/criteria", "already placed"],
  [{ rubric: dimensions([0, 1], [3]) }, "/rubric/dimensions", "No dimension holds criterion 2"],
  [{ rubric: dimensions([0, 1, 2, 3], []) }, "/rubric/dimensions/1/criteria", "has no criteria"],
  [{ rubric: Array(limits.criteria + 1).fill("a") }, "/rubric", "256 criteria"],
  [{ prompt: undefined }, "/prompt", "missing"],
  [{ prompt: " " }, "/prompt", "empty"],
  [{ prompt: [{ role: "user", content: [{ type: "image_url" }] }] }, "/prompt/0/content/0", "data URL"],
  [{ responses: [] }, "/responses", "is empty"],
  [{ responses: ["a", null] }, "/responses/1", "must be a string"],
  [{ responses: [[{ role: "user", content: "a" }]] }, "/responses/0", "assistant"],
  [{ responses: ["a".repeat(limits.responseCharacters + 1)] }, "/responses/0", "400000 characters"],
  [{ respones: [] }, "/respones", 'Did you mean "responses"'],
])("refuses bad group %# before the good one beside it is paid for", (change, pointer, detail) =>
  expectRefusal({ groups: [good(), { ...good(), ...change }] }, `/groups/1${pointer}`, detail),
);

it.each([
  [{ method: "explict" }, "/method", 'Did you mean "explicit"'],
  [{ reason: true }, "/reason", 'Did you mean "reasons"'],
  [{ judge: "http://elsewhere.test" }, "/judge", "No judge has that name"],
  [{ failure_clauses: false }, "/failure_clauses", "only to: guarded, protocol, graded"],
  [{ length_penalty: {} }, "/groups/0/lengths", "one number for each"],
  [{ method: "reference-likert" }, "/groups/0/reference", "reference answer"],
  [{ groups: undefined }, "/groups", "is required"],
  [
    { items_per_call: 1, draws: 16, groups: [{ ...good(), responses: Array(17).fill("a") }] },
    "/groups/0",
    "1088 judge calls",
  ],
])("refuses the options %j", (options, pointer, detail) =>
  expectRefusal({ groups: [good()], ...options }, pointer, detail),
);

it("names what is wrong with a body that is not JSON, or is too large", async () => {
  expect((await post("/v1/rewards", '{"groups": NaN}')).body).toMatchObject({ status: 400, code: "malformed_json" });
  expect((await post("/v1/rewards", " ".repeat(limits.bodyBytes + 1))).body).toMatchObject({
    status: 413,
    code: "too_large",
  });
});

it("does not ignore an option given in the query", async () => {
  const { body } = await post("/v1/rewards?method=explicit", { groups: [good()] });
  expect(body).toMatchObject({ status: 422, detail: expect.stringContaining("Options go in the body") });
});
