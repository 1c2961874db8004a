import { expect, it } from "vitest";
import { ruleCheck, ruleSchema } from "../../../src/core/rules/rules.ts";

it.each([
  [{ type: "exact", value: "Lima" }, ["Lima"], ["lima", "Lima."]],
  [{ type: "contains", value: "Café", ignore_case: true }, ["a cafe\u0301 here"], ["cafe"]],
  [{ type: "regex", pattern: "^(a+)+$" }, ["aaa"], [`${"a".repeat(5000)}!`]],
  [
    { type: "number", value: 1234.5 },
    ["First 3, so $1,234.50.", "\\boxed{1234.5} in 2 steps"],
    ["1234.5 or 7", "-1234.5", "none"],
  ],
  [{ type: "number", value: -0.5 }, ["−0.5", "x = -.5", "-1/2", "\\boxed{-\\frac{1}{2}}", "-5e-1"], ["0.5", "0-0.5"]],
  [{ type: "number", value: 0.3, tolerance: 0.1 }, ["0.4", "0.2 m^2", "0.3 mol of CO2"], ["0.41"]],
  [
    { type: "number", value: 2 },
    ["\\boxed{\\text{2}}", "\\boxed{\\mathbf{2}}", "\\boxed{x = 2\\,\\text{cm}}", "\\boxed{2\\%} of 7"],
    ["\\boxed{2\\sqrt{3}}", "\\boxed{2^{10}}", "\\boxed{2\\pi}", "\\boxed{- 2}", "\\boxed{1 or 2}", "\\boxed{} 2"],
  ],
  [{ type: "number", value: 1000 }, ["\\boxed{1\\,000}", "\\boxed{1{,}000}"], []],
  [{ type: "contains", value: "b" }, [], [`a${"\u0301".repeat(199_000)}${"\u0323".repeat(199_000)}`]],
  [{ type: "length", min: 2, max: 3 }, ["😀😀😀"], ["a", "abcd"]],
  [{ type: "length", unit: "words", min: 3, max: 3 }, ["well-known words - here", "你好吗？"], ["two words"]],
])("%j (%#)", (rule, passing, failing) => {
  const check = ruleCheck(ruleSchema.parse(rule));
  expect([...passing, ...failing].filter((text) => check({ text, calls: [] }))).toEqual(passing);
});
