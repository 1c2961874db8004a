import { z } from "zod";
import type { RubricRecord } from "../db/rubrics.ts";
import { messageSchema } from "../rubric/conversation.ts";
import { marked, markedDimensionSchema } from "../rubric/made-from.ts";
import { criterionSchema, originSchema, weightingSchema } from "../rubric/rubric.ts";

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
