import { Fields } from "../../core/rubric/fields.ts";
import { partsOf } from "../../core/rubric/read-row.ts";

/** The group in a line of a file. Its other columns stay behind, and the service checks what these hold. */
export function groupOf(
  row: Record<string, unknown>,
): Record<"prompt" | "rubric" | "reference" | "lengths" | "responses", unknown> {
  const { prompt, rubric, reference } = partsOf(row);
  const fields = new Fields(row);
  const one = fields.value("response", "completion", "output");
  return {
    prompt,
    rubric: rubric ?? fields.value("compilation_id", "rubric_id"),
    reference: typeof reference === "number" ? String(reference) : reference,
    lengths: fields.value("lengths"),
    responses: fields.value("responses", "completions") ?? (one === undefined ? undefined : [one]),
  };
}
