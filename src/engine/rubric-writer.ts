import { SharedWork } from "../core/async/shared-work.ts";
import { hashOf } from "../core/hash.ts";
import { Problem } from "../core/problem.ts";
import type { Domain } from "../core/rubric/domains.ts";
import { type Compilation, makeRubric, type Rubric } from "../core/rubric/rubric.ts";
import type { Line } from "../llm/client.ts";
import type { Database } from "../store/database.ts";
import { findGenerated, findRubric, type RubricRecord, storeGenerated, storeRubrics } from "../store/rubrics.ts";
import { type ChecklistBrief, checklistInstructions, generateChecklist } from "./generate/checklist.ts";
import { compile } from "./generate/compile.ts";

export interface CompileOptions {
  domain: Domain;
  check_coverage?: boolean;
  /** Makes another compilation even if the rubric has one. The first stays its default. */
  again?: boolean;
}

export type Workshop = Pick<RubricWorkshop, "checklist" | "compilation" | "compilationOnFirstUse">;

export const unkeptWorkshop: Workshop = {
  checklist: writeRubric,
  compilation: (rubric, { domain, check_coverage = false }, line) => compile(line, rubric, domain, check_coverage),
  compilationOnFirstUse: (rubric, domain, line) => compile(line, rubric, domain, false),
};

async function writeRubric(brief: ChecklistBrief, line: Line): Promise<RubricRecord> {
  const { checklist, attempts } = await generateChecklist(line, brief);
  const origin = {
    generator: line.model.model,
    domain: brief.domain,
    attempts,
    with_reference: Boolean(brief.reference),
  };
  return { rubric: makeRubric(brief.prompt, checklist), origin };
}

const refusalMs = 300_000;

/** Has each checklist and each compilation written once, however many callers race, and stores it. */
export class RubricWorkshop {
  readonly #checklists = new SharedWork<RubricRecord>();
  readonly #compilations = new SharedWork<Compilation>();
  readonly #refusals = new Map<string, { problem: Problem; until: number }>();

  constructor(private readonly db: Database) {}

  checklist(brief: ChecklistBrief, line: Line): Promise<RubricRecord> {
    const key = hashOf([line.model.identity, checklistInstructions(brief), brief.prompt, brief.reference]);
    return this.#checklists.once(key, async () => {
      const earlier = await findGenerated(this.db, key);
      if (earlier) return earlier;
      const record = await writeRubric(brief, line);
      await storeGenerated(this.db, key, record);
      return record;
    });
  }

  /** For scoring. A refusal stands for a while, or each rollout of a group, and each retry, would pay for it again. */
  async compilationOnFirstUse(rubric: Rubric, domain: Domain, line: Line): Promise<Compilation> {
    for (const [id, { until }] of this.#refusals) if (until < Date.now()) this.#refusals.delete(id);
    const refusal = this.#refusals.get(rubric.id)?.problem;
    if (refusal && !(await findRubric(this.db, rubric.id))?.compilation) throw refusal;
    return this.compilation(rubric, { domain }, line).catch((problem) => {
      if (problem instanceof Problem && problem.code === "compilation_failed") {
        this.#refusals.set(rubric.id, { problem, until: Date.now() + refusalMs });
      }
      throw problem;
    });
  }

  compilation(rubric: Rubric, options: CompileOptions, line: Line): Promise<Compilation> {
    const { domain, check_coverage = false, again } = options;
    const first = async () => (again ? undefined : (await findRubric(this.db, rubric.id))?.compilation);
    return this.#compilations.once(again ? hashOf([rubric.id, domain, check_coverage]) : rubric.id, async () => {
      const earlier = await first();
      if (earlier) return earlier;
      const compilation = await compile(line, rubric, domain, check_coverage);
      await storeRubrics(this.db, [{ rubric, compilation }]);
      // A caller may have supplied dimensions meanwhile, and the first stored wins.
      return (await first()) ?? compilation;
    });
  }
}
