import { unpack } from "../../core/problem.ts";
import { refuseUncompilable } from "../../core/rubric/partition.ts";
import type { RubricRecord } from "../../core/rubric/record.ts";
import type { CallContext, WithUsage } from "../../engine/context.ts";
import type { ChecklistRequest } from "../../engine/generate/checklist.ts";
import type { CompileOptions } from "../../engine/rubric-writer.ts";
import { embeddedNotice, generatorOf } from "../../llm/models.ts";
import { configOf } from "../config.ts";
import type { Env } from "../env.ts";
import { rolloutGroupFor } from "../ports.ts";

export async function generateRubric(
  env: Env,
  request: ChecklistRequest,
  context: CallContext,
): Promise<WithUsage<RubricRecord>> {
  return unpack(await rolloutGroupFor(env, request.prompt).generate(request, context));
}

export async function compileRubric(
  env: Env,
  record: RubricRecord,
  options: CompileOptions,
  context: CallContext,
): Promise<WithUsage<RubricRecord>> {
  const { rubric } = record;
  refuseUncompilable(rubric.criteria, []);
  const paid = unpack(await rolloutGroupFor(env, rubric.prompt).compile(rubric, options, context));
  return { ...paid, value: { ...record, compilation: paid.value } };
}

export function generatorWarnings(env: Env): string[] {
  return generatorOf(configOf(env)).binding ? [embeddedNotice] : [];
}
