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

/** For work that keeps nothing. */
export const emptyStore: Omit<Store, "findVerdicts"> = {
  findRubrics: async () => new Map(),
  findGenerated: async () => undefined,
  write: async () => [],
};

const refusalMs = 300_000;

/** Has each checklist and each compilation written once, however many callers race, and stores it. */
export class RubricWriter {
  readonly #checklists = new SharedWork<RubricRecord>();
  readonly #compilations = new SharedWork<Compilation>();
  readonly #refusals = new Map<string, { problem: Problem; until: number }>();

  constructor(private readonly store: typeof emptyStore) {}

  checklist(request: ChecklistRequest, client: ModelClient): Promise<RubricRecord> {
    const key = hashOf([client.model.identity, checklistInstructions(request), request.prompt, request.reference]);
    return this.#checklists.once(key, async () => {
      const earlier = await this.store.findGenerated(key);
      if (earlier) return earlier;
      const { checklist, attempts } = await generateChecklist(client, request);
      const { prompt, domain, reference } = request;
      const rubric = makeRubric(prompt, checklist);
      const origin = { generator: client.model.model, domain, attempts, with_reference: Boolean(reference) };
      await this.store.write({
        rubrics: [{ rubric, origin, provisional: false }],
        generated: { key, rubric_id: rubric.id },
      });
      return { rubric, origin };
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
