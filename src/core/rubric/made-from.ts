import { z } from "zod";
import { hashOf } from "../hash.ts";
import { type Compilation, type Criterion, type Dimension, dimensionSchema } from "./rubric.ts";

/** The mark is on each dimension, so that it goes wherever dimensions are copied. It is no part of any id. */
export const markedDimensionSchema = z
  .object({
    ...dimensionSchema.shape,
    made_from: z
      .string()
      .max(2000)
      .optional()
      .describe("Ties it to the criteria that it was made from. Leave it out of a dimension that you write."),
  })
  .meta({ id: "MarkedDimension" });
export type MarkedDimension = z.infer<typeof markedDimensionSchema>;

/** All that a description may restate. It is in exported files, so it must not change. */
function criteriaMark(criteria: Criterion[]): string {
  const meanings = criteria.map(({ text, weight, category, rule, scale }) => [
    text,
    Math.sign(weight),
    category === "pitfall",
    rule,
    scale,
  ]);
  return `cr_${hashOf(meanings).slice(0, 16)}`;
}

function wordingMark({ name, description, failure_clause }: Dimension): string {
  return hashOf([name, description, failure_clause]).slice(0, 8);
}

function membersMark({ criteria }: Dimension): string {
  return criteria.toSorted((a, b) => a - b).join("-");
}

/** Marks dimensions that leave the service. A generator's also show whether a person edits them later. */
export function marked(criteria: Criterion[], { dimensions, origin }: Compilation): MarkedDimension[] {
  const source = criteriaMark(criteria);
  return dimensions.map((each) => ({
    ...each,
    made_from: origin.generator ? [source, wordingMark(each), membersMark(each)].join(":") : source,
  }));
}

/** For a sheet, where members shift by themselves as rows are added, removed and sorted. */
export function withoutMembers(mark: string): string {
  return mark.split(":", 2).join(":");
}

/** What is known of dimensions that come back. */
export interface History {
  /** They were made from other criteria. */
  stale: boolean;
  /** A generator wrote them and nobody has edited them, so nothing is lost by compiling afresh. */
  generated: boolean;
}

/** Undefined when none of them has a mark. */
export function historyByMarks(dimensions: MarkedDimension[], criteria: Criterion[]): History | undefined {
  if (!dimensions.some(({ made_from }) => made_from)) return undefined;
  const source = criteriaMark(criteria);
  const isGenerated = (each: MarkedDimension) => {
    // In a sheet, a dimension's text and mark go when its first row does.
    if (!each.made_from) return each.description === "" && each.failure_clause === "";
    const [, wording, members] = each.made_from.split(":");
    return wording === wordingMark(each) && (members === undefined || members === membersMark(each));
  };
  return {
    stale: dimensions.some(({ made_from }) => made_from && made_from.split(":")[0] !== source),
    generated: dimensions.every(isGenerated),
  };
}
