import { SharedWork } from "../core/async/shared-work.ts";
import { hashOf } from "../core/hash.ts";
import { Problem } from "../core/problem.ts";
import type { Domain } from "../core/rubric/domains.ts";
import type { RubricRecord } from "../core/rubric/record.ts";
import { type Compilation, makeRubric, type Rubric } from "../core/rubric/rubric.ts";
import type { ModelClient } from "../llm/client.ts";
import { type ChecklistRequest, checklistInstructions, generateChecklist } from "./generate/checklist.ts";
import { compile } from "./generate/compile.ts";
import type { Store } from "./ports.ts";

export interface CompileOptions {
  domain: Domain;
  check_coverage?: boolean;
  /** Makes another compilation even if the rubric has one. The first stays its default. */
  again?: boolean;
}

export type RubricWriter = Pick<StoringWriter, "checklist" | "compilation" | "compilationOnFirstUse">;

export const unkeptWriter: RubricWriter = {
  checklist: writeRubric,
  compilation: (rubric, { domain, check_coverage = false }, client) => compile(client, rubric, domain, check_coverage),
  compilationOnFirstUse: (rubric, domain, client) => compile(client, rubric, domain, false),
};

async function writeRubric(request: ChecklistRequest, client: ModelClient): Promise<RubricRecord> {
  const { checklist, attempts } = await generateChecklist(client, request);
  const origin = {
    generator: client.model.model,
    domain: request.domain,
    attempts,
    with_reference: Boolean(request.reference),
  };
  return { rubric: makeRubric(request.prompt, checklist), origin };
}

const refusalMs = 300_000;

/** Has each checklist and each compilation written once, however many callers race, and stores it. */
export class StoringWriter {
  readonly #checklists = new SharedWork<RubricRecord>();
  readonly #compilations = new SharedWork<Compilation>();
  readonly #refusals = new Map<string, { problem: Problem; until: number }>();

  constructor(private readonly store: Store) {}

  checklist(request: ChecklistRequest, client: ModelClient): Promise<RubricRecord> {
    const key = hashOf([client.model.identity, checklistInstructions(request), request.prompt, request.reference]);
    return this.#checklists.once(key, async () => {
      const earlier = await this.store.findGenerated(key);
      if (earlier) return earlier;
      const record = await writeRubric(request, client);
      await this.store.write({
        rubrics: [{ ...record, provisional: false }],
        generated: { key, rubric_id: record.rubric.id },
      });
      return record;
    });
  }

  /** For scoring. A refusal stands for a while, or each rollout of a group, and each retry, would pay for it again. */
  async compilationOnFirstUse(rubric: Rubric, domain: Domain, client: ModelClient): Promise<Compilation> {
    for (const [id, { until }] of this.#refusals) if (until < Date.now()) this.#refusals.delete(id);
    const refusal = this.#refusals.get(rubric.id)?.problem;
    if (refusal && !(await this.#defaultOf(rubric))) throw refusal;
    return this.compilation(rubric, { domain }, client).catch((problem) => {
      if (problem instanceof Problem && problem.code === "compilation_failed") {
        this.#refusals.set(rubric.id, { problem, until: Date.now() + refusalMs });
      }
      throw problem;
    });
  }

  compilation(rubric: Rubric, options: CompileOptions, client: ModelClient): Promise<Compilation> {
    const { domain, check_coverage = false, again } = options;
    const first = async () => (again ? undefined : this.#defaultOf(rubric));
    return this.#compilations.once(again ? hashOf([rubric.id, domain, check_coverage]) : rubric.id, async () => {
      const earlier = await first();
      if (earlier) return earlier;
      const compilation = await compile(client, rubric, domain, check_coverage);
      await this.store.write({ rubrics: [{ rubric, compilation }] });
      // A caller may have supplied dimensions meanwhile, and the first stored wins.
      return (await first()) ?? compilation;
    });
  }

  async #defaultOf({ id }: Rubric): Promise<Compilation | undefined> {
    return (await this.store.findRubrics([id])).get(id)?.compilation;
  }
}
