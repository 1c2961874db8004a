import { Problem } from "../../core/problem.ts";
import { type RubricAsGiven, readRubric } from "../../core/rubric/read-rubric.ts";
import { type Checklist, categories } from "../../core/rubric/rubric.ts";

/** A weight needs its sign, so that "3 reasons are given" stays a sentence. */
const linePattern = new RegExp(
  `^(?:(?:[-*•]|\\d+[.)])\\s+)?(?:(?<weight>[-+−]\\d+(?:\\.\\d+)?)\\s+|(?<category>${categories.join("|")}):\\s*)?(?<text>.*)`,
  "is",
);

/** Reads JSON in any known spelling, or a criterion a line. */
export function readChecklistText(text: string): RubricAsGiven {
  if (/^(\{|\[\s*["{])/.test(text)) return readRubric(parseJson(text), ["checklist"]);
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  return readRubric(
    lines.map((line) => ({ ...linePattern.exec(line.trim())?.groups })),
    ["checklist"],
  );
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Problem("invalid_rubric", `The checklist opens like JSON, but is not: ${(error as Error).message}`);
  }
}

/** For a generated checklist, whose categories decide its weights. */
export function checklistText({ criteria }: Checklist): string {
  return criteria.map(({ category, text }) => `${category}: ${text.replace(/\s+/g, " ")}`).join("\n");
}
