import { describe, expect, it } from "vitest";
import { readRow } from "../../../src/core/rubric/read-row.ts";
import { rowOf } from "../../../src/core/sets/set.ts";
import { criteriaOf, fresh, get, post, score, send } from "../../support/service.ts";
import { makeSet } from "../../support/sets.ts";

function exported(compilation_origin = { generator: "writer" }) {
  const criteria = criteriaOf({ overdose: 4, age: 1 });
  const dimensions = criteria.map(({ text }, index) => ({ description: text, criteria: [index] }));
  return JSON.parse(
    JSON.stringify(rowOf(readRow({ prompt: fresh(), rubric: { criteria, dimensions }, compilation_origin }, []))),
  );
}
const correct = ({ criteria }) => Object.assign(criteria[0], criteriaOf({ safe: 4 })[0]);
const unmark = ({ dimensions }) => dimensions.map((each) => delete each.made_from);
function changed(change, row = exported()) {
  change(row.rubric, row);
  return row;
}

describe("a generator's dimensions", () => {
  it.each([
    ["text", correct],
    ["order", ({ criteria }) => criteria.reverse()],
    ["number, up", ({ criteria }) => criteria.push({ text: "More", weight: 1 })],
    ["number, down", ({ criteria }) => criteria.pop()],
    ["sign", ({ criteria }) => (criteria[1].weight = -1)],
    ["weight, to 0", ({ criteria }) => (criteria[1].weight = 0)],
    ["rule", ({ criteria }) => (criteria[1].rule = { type: "contains", value: "x" })],
    ["scale", ({ criteria }) => (criteria[1].scale = { min: 1, max: 5 })],
  ])("are left out when the criteria change in %s", (_, change) => {
    expect(readRow(changed(change), [])).toMatchObject({ compilation: undefined, staleDimensions: true });
  });

  it.each([
    ["weight", ({ criteria }) => (criteria[0].weight = 9)],
    ["title", ({ criteria }) => (criteria[0].title = "Dose")],
    ["tag", ({ criteria }) => (criteria[0].tags = ["safety"])],
    ["prompt", (_, row) => (row.prompt = "Another")],
  ])("stay through a change of %s", (_, change) => {
    const { compilation } = readRow(changed(change), []);
    expect(compilation).toMatchObject({ dimensions: { length: 2 }, origin: { generator: "writer" } });
  });

  it("become a person's once edited", () => {
    const { compilation } = readRow(
      changed(({ dimensions }) => (dimensions[0].description = "Mine")),
      [],
    );
    expect([compilation.dimensions[0].description, compilation.origin]).toEqual(["Mine", {}]);
  });

  it("are not checked against a row's own id, which may be that of an earlier rubric", () => {
    const { rubric_id, prompt, rubric } = exported();
    unmark(rubric);
    rubric.criteria[0].weight = 9;
    expect(readRow({ id: rubric_id, prompt, rubric }, []).compilation.dimensions).toHaveLength(2);
  });

  it("are marked as files already exported have them", () => {
    expect(exported().rubric.dimensions[1].made_from).toMatchInlineSnapshot(`"cr_1f779d9970df6e44:ea644497:1"`);
  });
});

describe.each([
  ["marks", () => {}],
  ["ids alone", unmark],
])("known by %s", (_, strip) => {
  const stale = (row = exported()) => changed((rubric) => [strip(rubric), correct(rubric)], row);

  it("an unchanged row keeps its ids", () => {
    const row = changed(strip);
    expect(rowOf(readRow(row, []))).toMatchObject(row);
  });

  it.each([
    ["written", () => stale(exported({}))],
    ["reworded", () => changed(({ dimensions }) => (dimensions[0].description = "Mine"), stale())],
    ["regrouped", () => changed(({ dimensions }) => dimensions.map((each) => (each.criteria[0] ^= 1)), stale())],
  ])("stale dimensions that a person has %s are refused, until they are vouched for", (_, make) => {
    const row = make();
    expect(() => readRow(row, [])).toThrow(new RegExp(`To keep them.*${row.rubric_id}`));
    unmark(row.rubric);
    const { dimensions, origin } = readRow({ ...row, rubric_id: undefined }, []).compilation;
    expect([dimensions, origin]).toEqual([row.rubric.dimensions, {}]);
  });

  it("a corrected row is compiled afresh, and the reply says so", async () => {
    const name = fresh();
    await post("/v1/sets", { name });
    const { body } = await send("PUT", `/v1/sets/${name}/rows`, { start: 3, rows: [exported(), stale()] });
    expect(body.stale_dimensions).toEqual([4]);
    const group = { prompt: null, rubric: body.rubric_ids[1], responses: ["overdose age", "safe age"] };
    expect((await score(group, { method: "protocol" })).rewards).toEqual([0.2, 1]);
  });

  it("a corrected row rewards the correction, inline and as a label", async () => {
    const group = { rubric: stale(), responses: ["overdose age", "safe age"] };
    expect((await score(group, { method: "protocol" })).rewards).toEqual([0.2, 1]);
    const label = JSON.stringify(stale());
    expect((await post("/v1/trainers/slime", { prompt: "Q", response: "safe age", label })).body).toBe(1);
  });

  it("a rubric read from the API, corrected and sent back, has no dimensions", async () => {
    const row = exported();
    await makeSet([row]);
    const rubric = (await get(`/v1/rubrics/${row.rubric_id}`)).body;
    strip(rubric);
    expect((await post("/v1/rubrics", { rubric })).body.compilation.id).toBe(row.compilation_id);
    correct(rubric);
    const { status, body } = await post("/v1/rubrics", { rubric });
    expect([status, body.dimensions, readRow(rubric, []).staleDimensions]).toEqual([200, undefined, true]);
  });
});

it("knows stale dimensions from a share's download, when the rubric is sent alone", async () => {
  const { path } = (await post("/v1/shares", { set: await makeSet([exported()]) })).body;
  const { rubric } = JSON.parse((await get(`${path}/rubrics.jsonl`, { key: null })).text);
  correct(rubric);
  expect((await score({ rubric, responses: ["overdose age", "safe age"] }, { method: "protocol" })).rewards).toEqual([
    0.2, 1,
  ]);
});
