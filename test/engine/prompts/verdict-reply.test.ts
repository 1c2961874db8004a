import fc from "fast-check";
import { expect, it } from "vitest";
import { readVerdicts } from "../../../src/engine/prompts/verdict-reply.ts";
import { holdsFor } from "../../support/property.ts";

const values = (text, items = [{}, {}, {}]) =>
  readVerdicts(text, items, true, { text: "An answer." }).value?.map(({ value }) => value);

it.each([
  ['{"3":true,"1":false,"2":true}'],
  ['```json\n{"1":false,"2":true,"3":true}\n```'],
  ['Here you are: {"1":"no","2":"Yes","3":1}'],
  ['<think>Perhaps {"1":true,"2":true,"3":true}?</think>\n{"1":false,"2":true,"3":true}'],
  ['{"1":{"verdict":false},"2":{"reason":"Fine","verdict":true},"3":true}'],
  [String.raw`{"1":{"reason":"\(x\) costs \$5 \\ \underline","verdict":false},"2":true,"3":true}`],
  ['{"1":false,"1":false,"2":true,"3":true}'],
])("reads %s", (text) => expect(values(text)).toEqual([0, 1, 1]));

it.each([
  ['{"1":true,"3":true}'],
  ['{"0":true,"1":true,"2":true}'],
  ['{"1":true,"2":true,"3":true,"4":true}'],
  ['{"1":true,"2":true,"3":true,"1":false}'],
  ['{"1":{"verdict":true,"verdict":false},"2":true,"3":true}'],
  ['{"1":true,"2":true,"3":null}'],
  ['{"1":true,"2":true,"3":[true]}'],
  ['{"1":true,"2":true,"3":{"reason":"true"}}'],
  ['{"1":true,"2":true,"3":true'],
  ['{"1":true,"2":true,"3":true} or {"1":false,"2":true,"3":true}'],
  ['<think>{"1":true,"2":true,"3":true}'],
  ['{"1":true,"2":true,"3":{"verdict":{"toString":1}}}'],
  ["[true,true,true]"],
  [""],
])("refuses %s", (text) => expect(values(text)).toBeUndefined());

it.each([[1, [1]], ['"10"', [10]], [0], [11], [7.5], [true]])(
  "reads the rating %s only if it is on the scale",
  (rating, expected) => {
    expect(values(`{"1":${rating}}`, [{ scale: { min: 1, max: 10 } }])).toEqual(expected);
  },
);

it("finds no verdicts in any cut-off reply", () => {
  holdsFor(fc.array(fc.tuple(fc.string(), fc.boolean()), { minLength: 1 }), fc.nat(), (entries, cut) => {
    const text = JSON.stringify(
      Object.fromEntries(entries.map(([reason, verdict], index) => [index + 1, { reason, verdict }])),
    );
    const items = entries.map(() => ({}));
    expect(values(text, items)).toEqual(entries.map(([, verdict]) => Number(verdict)));
    expect(values(text.slice(0, cut % text.length), items)).toBeUndefined();
  });
});
