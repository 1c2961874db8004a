import { z } from "zod";
import type { Domain } from "../../core/rubric/domains.ts";
import { dimensionRange, draftDefects, salvage } from "../../core/rubric/partition.ts";
import {
  type Compilation,
  type Dimension,
  dimensionSchema,
  makeCompilation,
  type Rubric,
} from "../../core/rubric/rubric.ts";
import { textOf } from "../../core/transcript/conversation.ts";
import type { ModelClient } from "../../llm/client.ts";
import { integersSchema, objectSchema } from "../../llm/json-reply.ts";
import { draftInstructions, showRubric } from "./dimension-prompts.ts";
import { DraftRepair, refusal } from "./repair.ts";
import { languageComplaint, write } from "./write.ts";

const draftShape = z.object({
  dimensions: z.array(dimensionSchema.extend({ criteria: z.array(z.coerce.number()).max(1024) })).max(64),
});

/** Groups a checklist into dimensions, or throws a Problem that says why it could not. */
export async function compile(
  client: ModelClient,
  rubric: Rubric,
  domain: Domain,
  checkCoverage: boolean,
): Promise<Compilation> {
  const [only, ...others] = rubric.criteria;
  // There is one way to group a lone rule, and no judge will read its description.
  if (only?.rule && others.length === 0) {
    return makeCompilation(rubric, [
      { name: only.title ?? "Rule", description: only.text, failure_clause: "", criteria: [0] },
    ]);
  }

  const { drafts, complaint, attempts } = await writeDrafts(client, rubric, domain);
  const [best] = drafts
    .flatMap((draft) => salvage(draft, rubric.criteria) ?? [])
    .reverse()
    .sort((a, b) => a.orphans.length - b.orphans.length || a.repairs.length - b.repairs.length);
  if (!best) throw refusal(client, complaint ?? "");

  const repair = new DraftRepair(client, rubric, domain, best);
  await repair.placeOrphans(best.orphans);
  if (checkCoverage) await repair.ensureCoverage();

  const origin = {
    generator: client.model.model,
    domain,
    attempts,
    repairs: repair.repairs,
    coverage_checked: checkCoverage,
  };
  return makeCompilation(rubric, repair.dimensions, origin);
}

/** Asks up to three times for a sound draft, and keeps the flawed ones for repair. */
async function writeDrafts(
  client: ModelClient,
  rubric: Rubric,
  domain: Domain,
): Promise<{ drafts: Dimension[][]; attempts: number; complaint?: string }> {
  const { criteria, prompt } = rubric;
  const { fewest, most } = dimensionRange(criteria);
  const flawed: Dimension[][] = [];
  const dimension = objectSchema({
    name: { type: "string" },
    criteria: { type: "array", minItems: 1, maxItems: criteria.length, items: integersSchema(1, criteria.length) },
    description: { type: "string" },
    failure_clause: { type: "string" },
  });
  const written = await write<z.infer<typeof draftShape>, Dimension[]>(client, {
    instructions: draftInstructions(rubric, domain),
    material: showRubric(rubric),
    schema: objectSchema({ dimensions: { type: "array", minItems: fewest, maxItems: most, items: dimension } }),
    shape: draftShape,
    replyTokens: 3000,
    review({ dimensions }) {
      const draft = dimensions.map((each) => ({ ...each, criteria: each.criteria.map((number) => number - 1) }));
      const strays = (texts: string[]) => languageComplaint(textOf(prompt.at(-1)), texts.join(" "));
      // A checklist in another language than its prompt may be grouped in either.
      const strayed = !strays(criteria.map(({ text }) => text)) && strays(draft.map((each) => each.description));
      const defects = [...draftDefects(draft, criteria), ...(strayed ? [strayed] : [])];
      if (defects.length === 0) return { value: draft };
      flawed.push(draft);
      return { complaint: defects.slice(0, 20).join(" ") };
    },
  });
  if ("value" in written) return { drafts: [written.value], attempts: written.replies };
  return { drafts: flawed, attempts: flawed.length, complaint: written.complaint };
}
