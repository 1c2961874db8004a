import { isMet, itemMarks, responseMark } from "./workload.ts";

export interface Schema {
  type?: string;
  properties?: Record<string, Schema>;
  [keyword: string]: unknown;
}

/** Every client that asks for a reason gets this one, of 30 tokens. */
const reason =
  "The response addresses this point directly in its second paragraph, and what it says there agrees with what is asked.";

/** Each peer asks for a list under a key of its own. These make one entry, with the fields that its schema requires. */
const peerEntries = Object.entries<(met: boolean, index: number) => object>({
  // rubric
  criteria_evaluations: (met, index) => ({
    criterion_number: index + 1,
    criterion_status: met ? "MET" : "UNMET",
    explanation: reason,
  }),
  // autorubric
  judgments: (met, index) => ({
    criterion_id: `c${index}`,
    criterion_status: met ? "MET" : "UNMET",
    selected_option: null,
    explanation: reason,
  }),
  // verifiers, with the names that peers/driver.py gives
  verdicts: (met, index) => ({ name: `c${index + 1}`, reason, verdict: met ? "yes" : "no" }),
});

/** Every response is charged for waste and for a slip, with passages, so that no reply is unusually short. */
const charges = [{ at: [12, 20, 31], verdict: 3 }, { at: [17], verdict: 2 }, { at: [], verdict: 0 }, false];

const checklist = {
  criteria: Array.from({ length: 12 }, (_, index) => ({
    title: `Point ${index}`,
    description: `K${String(index).padStart(8, "0")} ${reason}`,
    category: "important",
    weight: 3,
  })),
};

/** The planted answer to a request, in the form that its client asks for. */
export function replyTo(prompt: string, schema: Schema | undefined): string {
  const marks = [...new Set(prompt.match(itemMarks))];
  if (schema?.properties?.dimensions) return JSON.stringify(draftFor(marks));
  if (schema?.properties?.criteria) return JSON.stringify(checklist);
  const response = responseMark.exec(prompt)?.[0] ?? "";
  const verdicts = marks.map((mark) => isMet(mark, response));
  for (const [key, entry] of peerEntries)
    if (schema?.properties?.[key]?.type === "array") return JSON.stringify({ [key]: verdicts.map(entry) });
  const withReasons = schema?.properties?.[1]?.type === "object";
  const entries = verdicts.map((verdict) => (withReasons ? { reason, verdict } : verdict));
  const isGuarded = Object.keys(schema?.properties ?? {}).length > marks.length;
  return JSON.stringify(
    Object.fromEntries([...entries, ...(isGuarded ? charges : [])].map((entry, index) => [index + 1, entry])),
  );
}

/** Four stages, as long as the workload's own. */
function draftFor(marks: string[]): object {
  const stages = Math.min(4, marks.length);
  const dimensions = Array.from({ length: stages }, (_, stage) => ({
    name: `Stage ${stage + 1}`,
    criteria: marks.flatMap((_, index) => (index % stages === stage ? index + 1 : [])),
    description: `${marks[stage]} ${reason.repeat(4)}`,
    failure_clause: reason,
  }));
  return { dimensions };
}
