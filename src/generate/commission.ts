import { embeddedNotice, generatorOf } from "../config.ts";
import type { RubricRecord } from "../db/rubrics.ts";
import type { Env } from "../env.ts";
import type { Usage } from "../judge/spend.ts";
import { unpack } from "../problem.ts";
import type { Commission } from "../rewards/order.ts";
import { rolloutGroupFor } from "../rewards/rollout-group.ts";
import { refuseUncompilable } from "../rubric/partition.ts";
import type { ChecklistBrief } from "./checklist.ts";
import type { CompileOptions } from "./workshop.ts";

export interface Made {
  record: RubricRecord;
  usage: Usage;
}

export async function generateRubric(env: Env, brief: ChecklistBrief, commission: Commission): Promise<Made> {
  const { value, usage } = unpack(await rolloutGroupFor(env, brief.prompt).generate(brief, commission));
  return { record: value, usage };
}

export async function compileRubric(
  env: Env,
  record: RubricRecord,
  options: CompileOptions,
  commission: Commission,
): Promise<Made> {
  const { rubric } = record;
  refuseUncompilable(rubric.criteria, []);
  const { value, usage } = unpack(await rolloutGroupFor(env, rubric.prompt).compile(rubric, options, commission));
  return { record: { ...record, compilation: value }, usage };
}

export function generatorWarnings(env: Env): string[] {
  return generatorOf(env).binding ? [embeddedNotice] : [];
}
