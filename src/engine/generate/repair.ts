import { z } from "zod";
import { Problem } from "../../core/problem.ts";
import type { Domain } from "../../core/rubric/domains.ts";
import type { Salvage } from "../../core/rubric/partition.ts";
import { type Criterion, type Dimension, dimensionSchema, type Repair, type Rubric } from "../../core/rubric/rubric.ts";
import type { ModelClient } from "../../llm/client.ts";
import { encloseConversation, numbered } from "../../llm/enclose.ts";
import { integersSchema, keyedSchema, objectSchema, readKeyed } from "../../llm/json-reply.ts";
import {
  coverageInstructions,
  placementInstructions,
  rewriteInstructions,
  showCriterion,
  showDimensions,
  showToRewrite,
} from "./dimension-prompts.ts";
import { write } from "./write.ts";

export function refusal({ model }: ModelClient, cause: string): Problem {
  const advice = "Supply the dimensions yourself, use a stronger generator, or score with `explicit`.";
  return new Problem("compilation_failed", `${model.model} could not group this checklist. ${cause} ${advice}`);
}

interface EntryKind<T> {
  schema: object;
  shape: z.ZodType<T>;
  tokens: number;
}

const sentences = dimensionSchema.shape.description.unwrap().min(1);

/** The repairs that need the generator. The judge reads only descriptions, so a new member means a new description. */
export class DraftRepair {
  readonly dimensions: Dimension[];
  readonly repairs: Repair[];

  constructor(
    private readonly client: ModelClient,
    private readonly rubric: Rubric,
    private readonly domain: Domain,
    { dimensions, repairs }: Salvage,
  ) {
    this.dimensions = structuredClone(dimensions);
    this.repairs = [...repairs];
  }

  async placeOrphans(orphans: number[]): Promise<void> {
    if (orphans.length === 0) return;
    const count = this.dimensions.length;
    const numbers =
      count === 1
        ? orphans.map(() => 1)
        : await this.#askAbout(placementInstructions, [showDimensions(this.dimensions)], orphans.map(this.#show), {
            schema: integersSchema(1, count),
            shape: z.int().min(1).max(count),
            tokens: 12,
          });
    const homes = orphans.map((criterion, place) => {
      const home = this.dimensions[(numbers[place] as number) - 1] as Dimension;
      home.criteria.push(criterion);
      this.repairs.push({ kind: "orphan_placed", dimension: home.name, criterion });
      return home;
    });
    await this.#rewrite([...new Set(homes)]);
  }

  /** Rewrites a description that misses a member once, and refuses if it still does. */
  async ensureCoverage(): Promise<void> {
    const missed = await this.#uncovered();
    if (missed.length === 0) return;
    await this.#rewrite(this.dimensions.filter(({ criteria }) => criteria.some((index) => missed.includes(index))));
    const still = await this.#uncovered();
    if (still.length > 0)
      throw refusal(this.client, `No description covers criterion ${still.join(", ")} (counted from 0).`);
  }

  async #uncovered(): Promise<number[]> {
    const members = this.dimensions
      .flatMap(({ criteria }, dimension) => criteria.map((index) => ({ index, dimension })))
      .filter(({ index }) => this.rubric.criteria[index]?.weight !== 0 && !this.rubric.criteria[index]?.rule);
    if (members.length === 0) return [];
    const items = members.map(({ index, dimension }) => `(dimension ${dimension + 1}) ${this.#show(index)}`);
    const entry = { schema: { type: "boolean" }, shape: z.boolean(), tokens: 12 };
    const covered = await this.#askAbout(coverageInstructions, [showDimensions(this.dimensions)], items, entry);
    return members.filter((_, place) => !covered[place]).map(({ index }) => index);
  }

  async #rewrite(stale: Dimension[]): Promise<void> {
    const items = stale.map((each) => showToRewrite(each, this.rubric));
    const rewritten = await this.#askAbout(
      rewriteInstructions(this.domain),
      [encloseConversation(this.rubric.prompt)],
      items,
      {
        schema: objectSchema({ description: { type: "string" }, failure_clause: { type: "string" } }),
        shape: z.object({ description: sentences, failure_clause: sentences }),
        tokens: 600,
      },
    );
    stale.forEach((dimension, place) => {
      Object.assign(dimension, rewritten[place]);
      this.repairs.push({ kind: "description_rewritten", dimension: dimension.name });
    });
  }

  async #askAbout<T>(instructions: string, context: string[], items: string[], entry: EntryKind<T>): Promise<T[]> {
    const written = await write(this.client, {
      instructions,
      material: [...context, `Items:\n${numbered(items)}`],
      schema: keyedSchema(items.map(() => entry.schema)),
      shape: z.record(z.string(), entry.shape),
      replyTokens: 32 + items.length * entry.tokens,
      review: (reply) => readKeyed(reply, items.length),
    });
    if ("complaint" in written) throw refusal(this.client, `Its repair failed: ${written.complaint}`);
    return written.value as T[];
  }

  readonly #show = (index: number): string => showCriterion(this.rubric.criteria[index] as Criterion);
}
