import { z } from "zod";
import { marked, markedDimensionSchema } from "../rubric/made-from.ts";
import type { SetItem } from "../rubric/read-row.ts";
import { criterionSchema, originSchema, weightingSchema } from "../rubric/rubric.ts";
import { messageSchema } from "../transcript/conversation.ts";

export const setNameSchema = z
  .string()
  .trim()
  .regex(/^(?!st_)[\p{L}\p{N}][\p{L}\p{N}_. -]{0,127}$/u, "must be up to 128 letters, digits, spaces and _ . -");

export const setSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    status: z.enum(["importing", "ready"]),
    items: z.int(),
    created_at: z.int(),
  })
  .meta({ id: "Set" });

export const setDetailSchema = z.object({
  ...setSchema.shape,
  with_rubric: z.int(),
  compiled: z.int(),
});

/** A row as it is exported and shared. Imported again, it has the same ids. */
export const rowSchema = z
  .object({
    id: z.string().optional().describe("The row's id in the dataset that it came from."),
    rubric_id: z.string().optional(),
    compilation_id: z.string().optional(),
    prompt: z.array(messageSchema),
    rubric: z
      .object({
        criteria: z.array(criterionSchema),
        weighting: weightingSchema,
        dimensions: z.array(markedDimensionSchema).optional(),
      })
      .optional(),
    reference: z.string().optional(),
    tags: z.array(z.string()).optional(),
    origin: originSchema.optional(),
    compilation_origin: originSchema.optional(),
  })
  .meta({ id: "Row" });
export type Row = z.infer<typeof rowSchema>;

export function rowOf(item: SetItem): Row {
  const { rubric, compilation } = item;
  const row = { id: item.sourceId, rubric_id: rubric?.id, compilation_id: compilation?.id, ...unmarkedRowOf(item) };
  if (row.rubric && compilation) row.rubric.dimensions = marked(row.rubric.criteria, compilation);
  return row;
}

/** For sending on a row that was just read. With no ids and no marks, it is not checked against them twice. */
export function unmarkedRowOf({ prompt, rubric, origin, compilation, sourceId, reference, tags }: SetItem): Row {
  const unlessEmpty = <T extends object>(value?: T) => (value && Object.keys(value).length > 0 ? value : undefined);
  return {
    id: sourceId,
    prompt,
    rubric: rubric && { criteria: rubric.criteria, weighting: rubric.weighting, dimensions: compilation?.dimensions },
    reference,
    tags: unlessEmpty(tags),
    origin: unlessEmpty(origin),
    compilation_origin: unlessEmpty(compilation?.origin),
  };
}

export function toJsonLines(rows: Row[]): string {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join("");
}

export const shareSchema = z
  .object({
    id: z.string(),
    set_id: z.string(),
    path: z.string().describe("The link, after the service's address. Whoever has it can read the set."),
    with_references: z.boolean(),
    created_at: z.int(),
    revoked_at: z.int().nullable(),
  })
  .meta({ id: "Share" });

/** Tells a reader of the JSONL how many rows to expect, so that a cut download is noticed. */
export const rowCountHeader = "rubricate-rows";
