import { describe, expect, it } from "vitest";
import { failure } from "../support/scripted-judge.ts";
import { fresh, get, judge, post, quarters } from "../support/service.ts";

const create = async (rubric = quarters, prompt = fresh()) => (await post("/v1/rubrics", { prompt, rubric })).body;

it("reads a rubric back in a form that gives the same ids", async () => {
  const made = await create({ criteria: quarters, dimensions: [{ description: "All.", criteria: [0, 1, 2, 3] }] });
  const read = (await get(`/v1/rubrics/${made.id}`)).body;
  expect(read).toEqual(made);
  expect((await post("/v1/rubrics", { rubric: read })).body).toEqual(made);
  expect((await get("/v1/rubrics/rb_0")).status).toBe(404);
});

it("lists rubrics in pages", async () => {
  const ids = [];
  for (let count = 0; count < 4; count++) ids.push((await create()).id);
  const first = (await get(`/v1/rubrics?after=${ids[0]}&limit=2`)).body;
  const second = (await get(`/v1/rubrics?after=${first.next}&limit=2`)).body;
  expect([...first.rubrics, ...second.rubrics].map(({ id }) => id)).toEqual(ids.slice(1));
  expect(second.next).toBeNull();
});

describe("teaching from a rubric", () => {
  const prompt = [
    { role: "system", content: "Be kind." },
    { role: "user", content: "Name animals." },
  ];
  const scaffolds = async (progress) =>
    (await post("/v1/scaffolds", { prompt, rubric: quarters, group_size: 5, progress })).body.scaffolds;

  it("fades scaffolds across the group and over training", async () => {
    const counts = async (progress) => (await scaffolds(progress)).map(({ criteria }) => criteria.length);
    expect(await Promise.all([0, 0.2, 0.5].map(counts))).toEqual([
      [4, 3, 2, 1, 0],
      [2, 2, 1, 1, 0],
      [0, 0, 0, 0, 0],
    ]);
    const [, , half, , none] = await scaffolds(0);
    expect(half.messages[0].content.match(/\[\[/g)).toHaveLength(2);
    expect(none.messages).toEqual(prompt);
    expect(await scaffolds(0.19)).toEqual(await scaffolds(0.19));
  });

  it("shows the teacher the whole rubric and the student none", async () => {
    const { teacher, student } = (
      await post("/v1/teacher-context", { prompt, rubric: [...quarters, { text: "Lies", weight: -1 }] })
    ).body;
    expect(teacher).toEqual([
      { role: "system", content: expect.stringMatching(/^Be kind\..*dog.*Must not be true: Lies/s) },
      prompt[1],
    ]);
    expect(student).toEqual(prompt);
  });

  it("selects the best responses, the shorter on a tie, and never an unscored or empty one", async () => {
    judge.script = ({ answer }) => (answer === "BREAK" ? failure(500) : undefined);
    const groups = [
      ["ant bee, padded", "ant bee", "BREAK", "ant"],
      ["BREAK", ""],
    ].map((responses) => ({ prompt: fresh(), rubric: quarters, responses }));
    expect((await post("/v1/select", { method: "explicit", keep: 2, groups })).body.selected).toEqual([[1, 0], []]);
    expect((await post("/v1/select", { method: "explicit", min_reward: 0.6, groups })).body.selected).toEqual([[], []]);
  });
});
