import { Fields } from "../rubric/fields.ts";
import { listNames } from "../rubric/read-rubric.ts";

export const promptNames = ["prompt", "question", "query", "instruction"] as const;

/** The parts of a dataset row that a request needs, under the names that datasets give them. Other columns stay behind. */
export function partsOf(row: Record<string, unknown>) {
  const fields = new Fields(row);
  const list = fields.find("rubric", ...listNames);
  const extras = { dimensions: fields.value("dimensions"), weighting: fields.value("weighting") };
  const one = fields.value("response", "completion", "output");
  return {
    id: fields.value("id", "prompt_id"),
    prompt: fields.value(...promptNames),
    rubric: list && (extras.dimensions || extras.weighting) ? { rubric: list.value, ...extras } : list?.value,
    reference: fields.value("reference", "reference_answer"),
    lengths: fields.value("lengths"),
    responses: fields.value("responses", "completions") ?? (one === undefined ? undefined : [one]),
  };
}
