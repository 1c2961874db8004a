import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "../../harness/local.ts";
import { type Group, makeStep, type Shape } from "../../harness/simulator/workload.ts";
import { seededFraction } from "../../src/core/hash.ts";

/** Neither is a shape of the step benchmark. */
export const sizes = {
  small: { groups: 1, responses: 3, criteria: 7, characters: [100, 600] },
  large: { groups: 400, responses: 5, criteria: 21, characters: [100, 2500] },
} satisfies Record<string, Shape>;

const endings = [
  "",
  '\n\n| Dose | Age |\n|---|---|\n| 5 ml | "under 2" |',
  "\n```python\nprint({'a': [1, 2]})\n```",
  " 发烧超过三天请及时就医。",
  " Überprüfen Sie $\\frac{1}{2}$ der Dosis 🙂",
];

/** Fresh groups with tables, code, escapes and other scripts, which the step benchmark's plain prose lacks. */
export function variedGroups(shape: Shape): Group[] {
  const vary = (text: string) => text + endings[Math.floor(endings.length * seededFraction(text.slice(0, 9)))];
  return makeStep(shape, crypto.randomUUID()).map(({ prompt, rubric: { criteria }, responses }) => ({
    prompt: vary(prompt),
    rubric: { criteria: criteria.map(({ text, weight }) => ({ text: vary(text), weight })) },
    responses: responses.map(vary),
  }));
}

const folder = scratchFolder();

export function newPath(extension: string): string {
  return join(folder, `${crypto.randomUUID()}.${extension}`);
}

export function fileOf(rows: unknown[]): string {
  const file = newPath("jsonl");
  writeFileSync(file, rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
  return file;
}
