import fc from "fast-check";
import { expect, it } from "vitest";
import { Problem } from "../../../src/core/problem.ts";
import { readRubric } from "../../../src/core/rubric/read-rubric.ts";
import { makeRubric } from "../../../src/core/rubric/rubric.ts";
import { holdsFor } from "../../support/property.ts";

const read = (given) => readRubric(given, []);
const idOf = (given) => makeRubric([{ role: "user", content: "Q" }], read(given)).id;
const plain = [
  { text: "Asks the age", weight: 8 },
  { text: "Suggests aspirin", weight: -1.5 },
];

it.each([
  [{ criteria: plain }],
  [JSON.stringify({ rubric: plain })],
  [{ rubric: JSON.stringify(plain) }],
  [
    {
      rubrics: [
        { criterion: "Asks the age", points: 8, tags: [] },
        { criterion: "Suggests aspirin", points: -1.5, tags: null },
      ],
    },
  ],
  [{ rubric: { sections: plain.map(({ text, weight }) => ({ criteria: [{ id: "x", requirement: text, weight }] })) } }],
  [{ text: ["Asks the age", "Suggests aspirin"], weight: [8, -1.5], title: null }],
  [
    [
      { Text: " Asks the age ", Weight: "8" },
      { TEXT: "Suggests aspirin", weight: "−1,5" },
    ],
  ],
])("gives %j the id of the plain spelling", (given) => expect(idOf(given)).toBe(idOf(plain)));

it("keeps the id that stored rubrics have", () => {
  expect(idOf(plain)).toMatchInlineSnapshot(`"rb_62b52cc0087943d247079872e709ecc1"`);
});

it("weighs bare strings and questions equally", () => {
  expect(read(["A?", { rubric_item: "B?", type: ["Other"] }]).criteria).toEqual([
    { text: "A?", weight: 1 },
    { text: "B?", weight: 1 },
  ]);
});

it("accepts zero weights and duplicates", () => {
  expect(read([...plain, ...plain, { text: "Extra", weight: 0 }]).criteria).toHaveLength(5);
});

it("settles a RaR rubric from its shape, with prefixes missing or misspelt", () => {
  const { criteria, weighting } = read([
    { title: "A", description: "Essental Critera: Names it.", weight: 4 },
    { title: "B", description: "Explains it.", weight: 3 },
    { title: "C", description: "Does not mention diuretics.", weight: -1 },
  ]);
  expect(weighting).toBe("categorical");
  expect(criteria.map(({ text, category }) => [text, category])).toEqual([
    ["Names it.", "essential"],
    ["Explains it.", "important"],
    ["Does not mention diuretics.", "pitfall"],
  ]);
  expect(read([{ title: "A", description: "Names it.", weight: 5 }]).weighting).toBe("categorical");
});

it("never takes polarity from a criterion's wording", () => {
  const { criteria, weighting } = read([
    { text: "Important: avoids aspirin", weight: 3 },
    { text: "Fails to ask the age", weight: -2, category: "Options" },
  ]);
  expect(weighting).toBe("numeric");
  expect(criteria).toEqual([
    { text: "Important: avoids aspirin", weight: 3 },
    { text: "Fails to ask the age", weight: -2, tags: ["Options"] },
  ]);
});

it("does not guess what 1,000 means", () => {
  expect(() => read([{ text: "A", weight: "1,000" }])).toThrow("not a plain number");
});

const prefix = fc.constantFrom(
  "",
  "Essential Criteria: ",
  "Pitfall Criteria: ",
  "Optional Criteria: Optional Criteria: ",
);
const criterion = fc.record(
  {
    description: fc.tuple(prefix, fc.string({ minLength: 1 })).map((parts) => `${parts.join("")}.`),
    weight: fc.constantFrom(5, 3, 1, 0.9, -1, -7),
    title: fc.string(),
    category: fc.constantFrom("Important", "style", null),
    tags: fc.array(fc.string()),
  },
  { requiredKeys: ["description", "weight"] },
);

it("reads its own output back to the same id", () => {
  holdsFor(fc.array(criterion, { minLength: 1 }), (given) =>
    expect(idOf(JSON.stringify(read(given)))).toBe(idOf(given)),
  );
});

it("reads any value or refuses it with a Problem", () => {
  const key = fc.constantFrom(
    "criteria",
    "rubric",
    "sections",
    "text",
    "weight",
    "dimensions",
    "rule",
    "scale",
    "tags",
    "1-2",
    "__proto__",
    "toString",
  );
  holdsFor(fc.anything({ key, maxDepth: 4 }), (given) => {
    try {
      expect(read(given).criteria.length).toBeGreaterThan(0);
    } catch (error) {
      expect(error).toBeInstanceOf(Problem);
    }
  });
});
