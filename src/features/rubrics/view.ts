import { z } from "zod";
import { marked, markedDimensionSchema } from "../../core/rubric/made-from.ts";
import type { RubricRecord } from "../../core/rubric/record.ts";
import { criterionSchema, originSchema, weightingSchema } from "../../core/rubric/rubric.ts";
import { messageSchema } from "../../core/transcript/conversation.ts";

/** A rubric as the API gives it. Sent back as a `rubric`, it has the same ids. */
export const rubricViewSchema = z
  .object({
    id: z.string(),
    prompt: z.array(messageSchema),
    criteria: z.array(criterionSchema),
    weighting: weightingSchema,
    origin: originSchema,
    dimensions: z.array(markedDimensionSchema).optional(),
    compilation: z.object({ id: z.string(), origin: originSchema }).optional(),
  })
  .meta({ id: "Rubric" });
export type RubricView = z.infer<typeof rubricViewSchema>;

export function viewOf({ rubric, origin = {}, compilation }: RubricRecord): RubricView {
  return {
    ...rubric,
    origin,
    dimensions: compilation && marked(rubric.criteria, compilation),
    compilation: compilation && { id: compilation.id, origin: compilation.origin },
  };
}
