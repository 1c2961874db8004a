import { isCharge } from "../../core/scoring/charges.ts";
import type { Findings, Subject } from "../../core/scoring/verdict.ts";
import { isPolicy } from "../../core/transcript/policy-part.ts";
import { isRecord } from "../../core/validate.ts";
import { integersSchema, keyedSchema, objectSchema, readJsonObject, readKeyed } from "../../llm/json-reply.ts";
import type { Reading } from "../../llm/reading.ts";
import type { ShownAnswer } from "./passages.ts";
import { passagesOf } from "./passages.ts";

const longestReason = 1000;
const mostPassages = 3;

type Asked = Partial<Subject>;

export function hasPassages({ on = "overall", scale }: Asked): boolean {
  return isCharge(on) && scale !== undefined;
}

export function verdictsSchema(items: Asked[], reasons: boolean): object {
  return keyedSchema(
    items.map((item) => {
      const { scale } = item;
      const verdict = scale ? integersSchema(scale.min, scale.max) : { type: "boolean" };
      const at = hasPassages(item) && { at: { type: "array", items: { type: "integer" }, maxItems: mostPassages } };
      // Grounds come first, or the judge would commit to a verdict and then argue against it.
      return reasons || at ? objectSchema({ ...(reasons && { reason: { type: "string" } }), ...at, verdict }) : verdict;
    }),
  );
}

/** All of a call's verdicts or none: a missing one is never guessed. */
export function readVerdicts(text: string, items: Asked[], reasons: boolean, answer: ShownAnswer): Reading<Findings> {
  const reply = readJsonObject(text, answer.text);
  const entries = "value" in reply ? readKeyed(reply.value, items.length) : reply;
  if ("complaint" in entries) return entries;

  const findings: Findings = [];
  const passages = items.some(hasPassages) ? passagesOf(answer) : [];
  for (const [index, item] of items.entries()) {
    const { on, scale } = item;
    const entry = entries.value[index];
    const { verdict, reason, at }: Record<string, unknown> = isRecord(entry) ? entry : { verdict: entry };
    const written = typeof verdict === "object" ? "" : String(verdict);
    const value = scale ? readLevel(written, scale.min, scale.max) : yesOrNo.get(written.toLowerCase());
    if (value === undefined) {
      const expected = scale ? `a whole number from ${scale.min} to ${scale.max}` : "true or false";
      return { complaint: `The verdict for item ${index + 1} must be ${expected}.` };
    }
    // The rating is the verdict, and passages only explain it, so a number that points at nothing costs no new call.
    const numbers = hasPassages(item) && value > 0 && Array.isArray(at) ? at.map(Number) : [];
    const pointed = passages.filter((_, place) => numbers.includes(place + 1));
    findings.push({
      // The trainer knows better than the judge whether it cut the response off.
      value: on === "unanswered" && answer.transcript?.findLast(isPolicy)?.finish_reason ? 1 : value,
      ...(reasons && typeof reason === "string" && { reason: reason.slice(0, longestReason) }),
      ...(pointed.length > 0 && { passages: pointed }),
    });
  }
  return { value: findings };
}

const yesOrNo = new Map(Object.entries({ true: 1, yes: 1, 1: 1, false: 0, no: 0, 0: 0 }));

function readLevel(written: string, min: number, max: number): number | undefined {
  const level = /^\d+$/.test(written) ? Number(written) : Number.NaN;
  return level >= min && level <= max ? level : undefined;
}
