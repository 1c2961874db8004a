import { expect, it } from "vitest";
import { visitor } from "../support/pages.ts";
import { fresh, post } from "../support/service.ts";
import { makeSet, runJob } from "../support/sets.ts";

async function searchable(rows) {
  const set = await makeSet(rows);
  const { path } = (await post("/v1/shares", { set })).body;
  const find = async (query) => {
    const { status, text } = await visitor().open(`${path}?${new URLSearchParams(query)}`);
    expect(status).toBe(200);
    return [...text.matchAll(/id="row-(\d+)"/g)].map(([, number]) => Number(number));
  };
  return { set, path, find };
}

it("finds the rows that hold every word, in any case, script or punctuation", async () => {
  const chinese = "我的孩子七周大发烧三十八度四而且吃奶比平时少应该怎么办";
  const { find } = await searchable([
    { prompt: "Is a Fever in a baby serious?", rubric: ["Names meningitis"] },
    'A fever of 100% "certainty" in C:\\temp',
    { prompt: chinese, rubric: ["建议立即就医"] },
  ]);
  const found = {
    fever: [1, 2],
    "BABY fever": [1],
    "%": [2],
    _: [],
    '"certainty"': [2],
    "c:\\temp": [2],
    [chinese]: [3],
  };
  for (const [q, rows] of Object.entries(found)) expect(await find({ q }), q).toEqual(rows);
  expect([await find({ q: "就医" }), await find({ q: "就医", in: "criteria" })]).toEqual([[], [3]]);
  expect(await find({ q: "word ".repeat(200), in: "criteria" })).toEqual([]);
});

it("searches neither field names nor what the share keeps back", async () => {
  const { set, find } = await searchable([{ prompt: fresh(), rubric: ["Counts"], reference: "zebra" }, fresh()]);
  await runJob({ set, kind: "generate" });
  for (const q of ["content", "weight", "zebra", "[[p1]]"]) expect(await find({ q, in: "criteria" }), q).toEqual([]);
});

it("pages through matches, makes the best of a bad page number, and downloads one row", async () => {
  const { path, find } = await searchable(Array.from({ length: 44 }, (_, index) => (index % 2 ? "even" : "odd")));
  expect(await find({ q: "even", page: 2 })).toEqual([42, 44]);
  expect([(await find({ page: 99 }))[0], (await find({ page: "x" }))[0]]).toEqual([41, 1]);
  expect((await visitor().open(`${path}/rows/2`)).body.prompt).toEqual([{ role: "user", content: "even" }]);
  expect((await visitor().open(`${path}/rows/45`)).status).toBe(404);
});
