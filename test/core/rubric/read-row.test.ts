import { expect, it } from "vitest";
import { readRow } from "../../../src/core/rubric/read-row.ts";

const prompt = [{ role: "user", content: "Why?" }];
const points = [
  { criterion: "Explains", points: 3 },
  { criterion: "Guesses", points: -1 },
];
const weights = points.map(({ criterion, points }) => ({ criterion, weight: points }));
const read = (row) => readRow(row, []);

it.each([
  ["HealthBench", { prompt, rubrics: points, ideal_completions_data: { ideal_completion: "Because." } }, "Because."],
  ["ResearchRubrics", { prompt: "Why?", rubrics: weights }, undefined],
  ["verl", { prompt, reward_model: { ground_truth: "Because.", rubrics: points } }, "Because."],
  [
    "verl, with the rubric as ground truth",
    { prompt, reward_model: { ground_truth: JSON.stringify(points) } },
    undefined,
  ],
  ["verl, with the rubric as extra", { prompt, extra_info: { rubric: weights }, rubric: null }, undefined],
  [
    "the rubric package",
    { query: "Why?", goldenResponse: "Because.", rubric: { sections: [{ criteria: weights }] } },
    "Because.",
  ],
])("reads %s", (_, row, reference) => {
  expect(read(row)).toMatchObject({ rubric: read({ prompt, rubric: weights }).rubric, reference, unused: [] });
});

it("reads InFoBench's instruction with its input", () => {
  const { prompt, rubric, unused } = read({
    instruction: "Shorten:",
    input: "Text",
    decomposed_questions: ["Is it short?"],
    output: "T",
  });
  expect([prompt[0].content, rubric.criteria[0].text, unused]).toEqual([
    "Shorten:\n\nText",
    "Is it short?",
    ["output"],
  ]);
});

it("reads both of ProRubric's layouts, whose members count from 1", () => {
  const described = [{ criterion: "Explains, and fails on a guess.", weight: 4 }];
  const released = {
    prompt: "Why?",
    atomic_rubric: weights,
    dimensions: [{ ...described[0], name: "Core", atomic_indices: [2, 1] }],
  };
  const rir_generation = JSON.stringify({ names: ["Core"], atomic_indices: [[1, 2]] });
  const training = { prompt, extra_info: { rubric: described, rubric_atomic: weights, rir_generation } };
  expect(read(released).compilation.dimensions).toEqual([
    { name: "Core", description: described[0].criterion, failure_clause: "", criteria: [0, 1] },
  ]);
  expect(read(training)).toMatchObject({ rubric: read(released).rubric, compilation: read(released).compilation });
});

it("never lets a rule's id through as prose, from either of RubricHub's columns", () => {
  const rule = { criterion: "length:LetterCount", points: 10 };
  expect(() =>
    read({ prompt, Rubrics: [rule], reward_model: { rubrics: [{ ...rule, tags: { verifier: "rule" } }] } }),
  ).toThrow("length:LetterCount");
  expect(() => read({ prompt, Rubrics: [{ criterion: "keywords:existence", points: 10 }] })).toThrow(
    "keywords:existence",
  );
});

it("does not take a row for a bare question when its rubric has another name", () => {
  expect(() => read({ prompt, marking: weights })).toThrow('"marking"');
  expect(() => read({ prompt, rubirc: "[]" })).toThrow('"rubirc"');
});

it("keeps a weighting that stands beside a rubric given as JSON", () => {
  expect(read({ prompt, rubric: JSON.stringify(weights), weighting: "categorical" }).rubric.weighting).toBe(
    "categorical",
  );
});

it("refuses a reference that would not fit a stored row beside its prompt's images", () => {
  const prompt = [{ role: "user", content: [{ type: "image", image: "data:image/png;base64,AAAA" }] }];
  expect(readRow({ prompt, reference: "好".repeat(250_000) }, []).reference).toHaveLength(250_000);
  expect(() => readRow({ prompt, reference: "好".repeat(250_001) }, [])).toThrow("750000 bytes");
});
