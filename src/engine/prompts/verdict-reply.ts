import { isRecord } from "../../core/rubric/fields.ts";
import type { Findings, Subject } from "../../core/scoring/verdict.ts";
import { integersSchema, keyedSchema, objectSchema, readJsonObject, readKeyed } from "../../llm/json-reply.ts";
import type { Reading } from "../../llm/reading.ts";

const longestReason = 1000;

export function verdictsSchema(items: Pick<Subject, "scale">[], reasons: boolean): object {
  return keyedSchema(
    items.map(({ scale }) => {
      const verdict = scale ? integersSchema(scale.min, scale.max) : { type: "boolean" };
      // The reason comes first, or the judge would commit to a verdict and then argue against it.
      return reasons ? objectSchema({ reason: { type: "string" }, verdict }) : verdict;
    }),
  );
}

/** All of a call's verdicts or none: a missing one is never guessed. */
export function readVerdicts(
  text: string,
  items: Pick<Subject, "scale">[],
  reasons: boolean,
  judgedText: string,
): Reading<Findings> {
  const reply = readJsonObject(text, judgedText);
  const entries = "value" in reply ? readKeyed(reply.value, items.length) : reply;
  if ("complaint" in entries) return entries;

  const findings: Findings = [];
  for (const [index, { scale }] of items.entries()) {
    const entry = entries.value[index];
    const { verdict, reason } = isRecord(entry) ? entry : { verdict: entry, reason: undefined };
    const written = typeof verdict === "object" ? "" : String(verdict);
    const value = scale ? readLevel(written, scale.min, scale.max) : yesOrNo.get(written.toLowerCase());
    if (value === undefined) {
      const expected = scale ? `a whole number from ${scale.min} to ${scale.max}` : "true or false";
      return { complaint: `The verdict for item ${index + 1} must be ${expected}.` };
    }
    findings.push(
      reasons && typeof reason === "string" ? { value, reason: reason.slice(0, longestReason) } : { value },
    );
  }
  return { value: findings };
}

const yesOrNo = new Map(Object.entries({ true: 1, yes: 1, 1: 1, false: 0, no: 0, 0: 0 }));

function readLevel(written: string, min: number, max: number): number | undefined {
  const level = /^\d+$/.test(written) ? Number(written) : Number.NaN;
  return level >= min && level <= max ? level : undefined;
}
