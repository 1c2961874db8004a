import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { finalNumber } from "../../../src/core/rules/final-number.ts";
import { ruleCheck } from "../../../src/core/rules/rules.ts";
import { holdsFor } from "../../support/property.ts";

const passes = (answer, value, tolerance = 0) =>
  ruleCheck({ type: "number", value, tolerance })({ text: answer, calls: [] });
const list = ({ raw }) => raw[0].trim().split(/\s+¦\s+/);
const settings = [
  (number) => number,
  (number) => `After 7 tries, the answer is ${number}.`,
  (number) => `So **${number}** it is`,
  (number) => `Thus $x = ${number}$, as claimed.`,
  (number) => `We get \\(${number}\\).`,
  (number) => `\\[\n\\boxed{${number}}\n\\] in 7 steps`,
  (number) => `\\fbox{$${number}$}`,
];
const everywhere = (numbers) => numbers.flatMap((number) => settings.map((setting) => setting(number)));

describe("in prose, in maths and in a box", () => {
  it.each([
    [2.5, list`2\frac{1}{2} ¦ 2 1/2 ¦ 2½ ¦ 2 ½ ¦ 2 ¹⁄₂ ¦ 2\tfrac12 ¦ 2\,\dfrac{1}{2} ¦ ２．５ ¦ 5/2 ¦ +2.50`],
    [-2.5, list`-2\frac{1}{2} ¦ –2.5 ¦ −2½ ¦ －2.5 ¦ \frac{-5}{2} ¦ -\$2.50 ¦ negative 2.5`],
    [0.5, list`\frac12 ¦ \frac 1 2 ¦ ½ ¦ .5 ¦ 5E-1 ¦ \frac{\frac{1}{4}}{\frac{1}{2}} ¦ \left(\frac{1}{2}\right)`],
    [1 / 6, list`1/6 ¦ 0.1\overline{6} ¦ \frac{0.1}{0.6}`],
    [
      3e8,
      list`3×10^8 ¦ 3 x 10^8 ¦ 3*10**8 ¦ 3×10⁸ m/s ¦ 3 \cdot 10^{8} ¦ 300 million ¦ 3亿 ¦ 3/10 billion ¦ 3000 hundred thousand ¦ 300,000,000`,
    ],
    [0.0011, list`1.1×10^-3 ¦ 1.1 \times 10^{-3} ¦ 1.1·10⁻³ ¦ 1.1 * 10^(-3) ¦ 0.001\,1`],
    [1e23, list`10^23 ¦ 10^{23} ¦ 1e+23 ¦ 100000000000000000000000`],
    [12000, [...list`12 000 ¦ 12\,000 ¦ 12{,}000 ¦ 12,\!000 ¦ €12,000.00`, "12\u2009000", "12\u202f000"]],
    [Math.SQRT2, list`\sqrt{2} ¦ \sqrt2 ¦ √2 ¦ sqrt(2) ¦ \frac{2}{\sqrt{2}} ¦ 2^{1/2}`],
    [-Math.cbrt(2), list`\sqrt[3]{-2} ¦ -∛2`],
    [(1 + Math.sqrt(5)) / 2, list`\frac{1+\sqrt{5}}{2} ¦ (1 + √5)/2`],
    [1.5 * Math.PI, list`\frac{3\pi}{2} ¦ 3π/2 ¦ 3*pi/2 ¦ \frac{3}{2}\pi ¦ 1.5\pi \text{ cm}^2`],
    [42, list`42\% ¦ 42% ¦ 42kg ¦ 42 m² ¦ 42\,\mathrm{m/s^2} ¦ 42^\circ ¦ 42 °C ¦ 42\text{ red apples} ¦ 42个`],
    [
      42,
      list`\mathbf{42} ¦ \textbf{\$42} ¦ \text{42} ¦ {42} ¦ 42\text{ sq ft} ¦ 42mg/dL ¦ 42\text{ T} ¦ 42\,\mu\text{m} ¦ 42\text{ miles}^2 ¦ 42 \text{ kg}\cdot\text{m}^{-3}`,
    ],
  ])("reads %d (%#)", (value, numbers) => {
    expect(everywhere(numbers).filter((answer) => !passes(answer, value))).toEqual([]);
  });

  it.each([
    [
      "work left undone",
      list`17 \times 23 ¦ 17*23 ¦ 17 x 23 ¦ 390 + 1 ¦ 17(23) ¦ 2^{10} ¦ 3 squared ¦ \sqrt{16} ¦ √2 × √8`,
    ],
    ["a hedge", list`\pm 2 ¦ 5 ± 1 ¦ +/-2 ¦ x > 2 ¦ x \le 2 ¦ x >= 2 ¦ x ≠ 2 ¦ x != 2 ¦ 10–20 ¦ 10 - 20 ¦ (3, 4)`],
    [
      "algebra",
      list`x^2 ¦ x² ¦ 2x ¦ 2xy ¦ x + 2 ¦ 2/x ¦ \sqrt{2x} ¦ 2\mathrm{i} ¦ \log_2 8 ¦ f(2) ¦ xy^2 ¦ xy + 2 ¦ xy+2 ¦ |-2|`,
    ],
    ["other digits", list`2024-01-15 ¦ 3/4/2024 ¦ 1.2.3 ¦ 3:30 ¦ 3,14 ¦ 1.5(2) ¦ 101_2 ¦ 0x10 ¦ 0.33...`],
    ["no finite value", list`1/0 ¦ \sqrt{-4} ¦ 9^{9^{9^9}} ¦ 1e999999999 ¦ 10^{10^{10}} ¦ \frac{1}`],
  ])("finds no number in %s", (_, numbers) => {
    expect(everywhere(numbers).filter(finalNumber)).toEqual([]);
  });
});

it.each([
  [42, list`__42__ ¦ _42_ ¦ ***42*** ¦ It is 42! ¦ (about 42) ¦ 42 (I think) ¦ Answer:42 ¦ Answer - 42 ¦ so—42`],
  [42, list`<answer>42</answer> ¦ {"answer": 42} ¦ #### 42 ¦ | 7 | 42 | ¦ - 42 ¦ > 42 ¦ ~42 ✅ ¦ 答案是42。 ¦ [[42]]`],
  [
    42,
    list`6 × 7 = 42 ¦ $7 or $42 ¦ $42/hour ¦ a 42-year wait ¦ the 42nd ¦ 42 g of H2O ¦ 42, says GPT-4 ¦ 42... ¦ 42mmHg`,
  ],
  [42, ["42. That is all.", "1. We get 42.\n2. Done.", "7\n42", "\\boxed{7}, no: \\boxed{x_1 \\approx 42}"]],
  [3, list`step 2 3 apples ¦ 1, 2, 3 ¦ x = 3 ¦ 3 a day`],
  [300, list`step 2 300 apples ¦ In 2020 300 came ¦ 3$\times$10$^2$`],
  [-5, list`x = - 5 ¦ $- 5$ ¦ **–5** ¦ -**5** ¦ \boxed{- 5}`],
])("reads %d among words (%#)", (value, answers) => {
  expect(answers.filter((answer) => !passes(answer, value))).toEqual([]);
});

it("finds no number in a list of candidates, a cut box or a fragment", () => {
  const boxes = list`3 or 4 ¦ 3, 4 ¦ 3 4 ¦ x=3, y=4 ¦ 3 \text{ or more} ¦ 3\text{ or four} ¦ 5! ¦ 2\frac{3}{2} ¦ 3 % 4 ¦ 2m ¦ 2 xy ¦ \not= 3`;
  const answers = [...boxes.map((box) => `4 \\boxed{${box}}`), ...list`\boxed{12 ¦ $5!$ ¦ $3, 4$ ¦ $2 x$ ¦ H2O ¦ H₂O`];
  expect(answers.filter(finalNumber)).toEqual([]);
});

it.each([
  ["9007199254740992", 2 ** 53, 0, true],
  ["9007199254740993", 2 ** 53, 0, false],
  ["9007199254740993", 2 ** 53, 1, true],
  ["18446744073709551616", 2 ** 64, 0, true],
  ["18446744073709551617", 2 ** 64, 0, false],
  ["110", 1.1 * 100, 0, true],
  ["0.333333333333", 1 / 3, 0, false],
  ["1e-400", 0, 0, false],
  ["\\sqrt{2}", 1.41, 0.005, true],
])("compares %s with %d, give or take %d", (answer, value, tolerance, verdict) => {
  expect(passes(answer, value, tolerance)).toBe(verdict);
});

it("reads any integer in any grouping and setting, and not its neighbour", () => {
  const separators = fc.constantFrom("", ",", " ", "\\,", "{,}", "\u202f");
  holdsFor(fc.maxSafeInteger(), separators, fc.constantFrom(...settings), (value, separator, setting) => {
    const answer = setting(String(value).replace(/\B(?=(\d{3})+$)/g, separator));
    expect([value - 1, value, value + 1].filter((target) => passes(answer, target))).toEqual([value]);
  });
});

it("reads any double from its scientific notation", () => {
  holdsFor(fc.double({ noNaN: true, noDefaultInfinity: true }), fc.constantFrom(...settings), (value, setting) => {
    expect(passes(setting(value.toExponential().replace(/e\+?(.*)/, " \\times 10^{$1}")), value)).toBe(true);
  });
});

it("finds a number far from either end of a long answer", () => {
  expect(passes(`${"7 words, ".repeat(20_000)}so 42${" and more".repeat(20_000)}`, 42)).toBe(true);
});

it("refuses brackets that would stall the parser", () => {
  expect(finalNumber(`\\boxed{${"(()".repeat(60)}9}`)).toBeUndefined();
});

it.each(list`9^{ ¦ ( ¦ \frac{1}{ ¦ 9! ¦ |1 ¦ \boxed{ ¦ 1,`)("finds no number in 400,000 characters of %s", (part) => {
  expect(finalNumber(`${part.repeat(400_000 / part.length)}9`)).toBeUndefined();
});
