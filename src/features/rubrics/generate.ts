import { unpack } from "../../core/problem.ts";
import { refuseUncompilable } from "../../core/rubric/partition.ts";
import type { Commission } from "../../engine/context.ts";
import type { ChecklistBrief } from "../../engine/generate/checklist.ts";
import type { CompileOptions } from "../../engine/rubric-writer.ts";
import type { Usage } from "../../llm/spend.ts";
import { rolloutGroupFor } from "../../objects/rollout-group.ts";
import type { RubricRecord } from "../../store/rubrics.ts";
import { embeddedNotice, generatorOf } from "../config.ts";
import type { Env } from "../env.ts";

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
