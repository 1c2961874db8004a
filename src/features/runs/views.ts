import type { z } from "zod";
import { excerpt } from "../../core/audits/excerpt.ts";
import type { Alarm, constantsSchema, KeptGroup, Step } from "../../core/runs/monitor.ts";
import { keptResponses } from "../../core/runs/observation.ts";
import { stepOf } from "../../core/runs/totals.ts";
import { openDatabase } from "../../store/database.ts";
import { findConstants, listKeptPieces, listSteps } from "../../store/monitor.ts";
import { findRubrics } from "../../store/rubrics.ts";
import type { Env } from "../env.ts";
import { currentRun } from "./manage.ts";

const stepsPerPage = 5000;
const leastResponses = 8;
const listedRubrics = 50;

export async function runSteps(
  env: Env,
  name: string,
  start = 0,
): Promise<{ steps: Step[]; alarms: Alarm[]; next: number | null }> {
  const { alarms } = await currentRun(env, name);
  const rows = await listSteps(openDatabase(env), name, start, stepsPerPage + 1);
  const steps = rows.slice(0, stepsPerPage).map(({ step, totals }) => stepOf(step, totals));
  return { steps, alarms, next: rows[stepsPerPage]?.step ?? null };
}

export async function runConstants(env: Env, name: string): Promise<z.infer<typeof constantsSchema>> {
  await currentRun(env, name);
  const db = openDatabase(env);
  const { items, constant, never, rubrics } = await findConstants(db, name, leastResponses, listedRubrics);
  const records = await findRubrics(
    db,
    rubrics.map(({ rubric }) => rubric),
  );
  const examples = rubrics.flatMap(({ rubric, responses, constant: own }) =>
    own.map(([on, index, value]) => {
      const record = records.get(rubric);
      const criterion = on === "criterion" ? record?.rubric.criteria[index] : undefined;
      const dimension = rubric.startsWith("cp_") ? record?.compilation?.dimensions[index] : undefined;
      const text = excerpt(criterion?.text ?? (dimension?.name || dimension?.description || "All of its criteria"));
      const met = value === 0 ? ("never" as const) : ("always" as const);
      return { rubric, on, index, text, met, is_penalty: (criterion?.weight ?? 0) < 0, responses };
    }),
  );
  return { items, always: constant - never, never, examples };
}

export async function keptGroups(env: Env, name: string, step?: number): Promise<KeptGroup[]> {
  await currentRun(env, name);
  const db = openDatabase(env);
  const pieces = await listKeptPieces(db, name, step);
  const records = await findRubrics(
    db,
    pieces.flatMap(({ rubric }) => rubric ?? []),
  );
  return [...Map.groupBy(pieces, ({ id }) => id).values()].map((own) => {
    const { id, step, method, rubric } = own[0] as (typeof own)[0];
    const record = records.get(rubric ?? "");
    return {
      id,
      step,
      method,
      rubric,
      prompt: record?.rubric.prompt ?? [],
      criteria: record?.rubric.criteria ?? [],
      dimensions: (rubric?.startsWith("cp_") && record?.compilation?.dimensions) || [],
      responses: own.flatMap(({ responses }) => responses).slice(0, keptResponses),
    };
  });
}
