import { z } from "zod";
import { limits } from "../core/limits.ts";
import { type Path, Problem } from "../core/problem.ts";
import { scoreJudgements, scoresOf, summarize } from "../core/rewards/group-scores.ts";
import type { aggregateReply, Judgement } from "../core/rewards/reply.ts";
import { judgementSchema } from "../core/rewards/reply.ts";
import { aggregationFields, groupsOf, perResponse, subjectFields } from "../core/rewards/request.ts";
import { readRubric, storedIdIn } from "../core/rubric/read-rubric.ts";
import { chargeNames } from "../core/scoring/charges.ts";
import { subjectOf } from "../core/scoring/formulas.ts";
import { type MethodName, readsDimensions } from "../core/scoring/methods.ts";
import { type Plan, type PlanInputs, planFor, refuseUnusedOptions } from "../core/scoring/plan.ts";
import { inReadingOrder, type Subject, type Verdict, verdictSchema } from "../core/scoring/verdict.ts";
import { planInputsOf } from "./group.ts";
import type { Store } from "./ports.ts";
import { checkLengths, taskReader } from "./read-groups.ts";

const givenVerdicts = z
  .union(
    [
      z
        .array(z.union([z.boolean(), z.number(), verdictSchema]))
        .max((2 * limits.criteria + chargeNames.length) * limits.draws),
      judgementSchema,
      z.null(),
    ],
    { error: "must be one response's verdicts, such as [true, false], a result of /v1/judge, or null." },
  )
  .describe("Bare values in the rubric's order, verdict objects, a result of `/v1/judge`, or null for no verdicts.");

export const aggregateRequest = z.strictObject({
  ...aggregationFields,
  groups: groupsOf(z.strictObject({ ...subjectFields, verdicts: perResponse(givenVerdicts) })),
});

/** Turns verdicts into rewards. It calls no model and stores nothing. */
export async function aggregate(
  store: Store,
  request: z.infer<typeof aggregateRequest>,
): Promise<z.infer<typeof aggregateReply>> {
  refuseUnusedOptions([request.method], request);
  const readTask = await taskReader(store, request.groups);
  const groups = request.groups.map((group, index) => {
    const at = ["groups", index];
    const task = group.prompt || storedIdIn(group.rubric) ? readTask(group, at) : undefined;
    const given = task || !group.rubric ? undefined : readRubric(group.rubric, [...at, "rubric"]);
    const material: PlanInputs = task ? planInputsOf(task) : { checklist: given, dimensions: given?.dimensions };
    // Only a judge reads the reference, so any will do here.
    const plan = planFor(request.method, { ...material, reference: "-", step: request.step }, request, at);
    refuseUncompiled([request.method], material, at);
    checkLengths(group.lengths, group.verdicts.length, request.length_penalty !== undefined, at);
    const judgements = group.verdicts.map((each, place) => readJudgement(each, plan, [...at, "verdicts", place]));
    return {
      rubric_id: task?.rubric?.id ?? null,
      compilation_id: task?.compilation?.id,
      ...scoresOf(scoreJudgements(plan, judgements, group.lengths, request)),
    };
  });
  return { summary: summarize(groups), groups };
}

/** For routes that promise to call no model. */
export function refuseUncompiled(names: MethodName[], { dimensions }: PlanInputs, at: Path): void {
  const name = names.find(readsDimensions);
  if (!name || dimensions) return;
  const advice = `\`${name}\` needs dimensions. Supply them, give the id of a compiled rubric, or choose another \`method\`.`;
  throw new Problem("invalid_rubric", advice, [...at, "rubric"]);
}

function readJudgement(given: z.infer<typeof givenVerdicts>, plan: Plan, at: Path): Judgement {
  if (given === null)
    return { status: "unscored", error: { code: "verdict_not_stored", message: "No verdicts were given." } };
  if (!Array.isArray(given) && (given.status === "unscored" || given.empty)) return given;

  const subjects: Subject[] = [...plan.ruled.map(subjectOf), ...plan.question.items].sort(inReadingOrder);
  const list = Array.isArray(given) ? given : given.verdicts;
  if (list.some((each) => typeof each !== "object") && list.length !== subjects.length) {
    const detail = `\`${plan.method}\` needs ${subjects.length} verdicts for each response, and this has ${list.length}.`;
    throw new Problem("invalid_request", detail, at);
  }
  const verdicts = list.map((each, place): Verdict => {
    const { on, index } = subjects[place] ?? (each as Verdict);
    return typeof each === "object" ? each : { on, index, value: Number(each) };
  });
  checkVerdicts(verdicts, subjects, at);
  return { ...(Array.isArray(given) ? {} : given), status: "scored", verdicts };
}

function checkVerdicts(verdicts: Verdict[], subjects: Subject[], at: Path): void {
  const draws = [...new Set(verdicts.flatMap(({ draw }) => draw ?? []))];
  for (const draw of draws.length > 0 ? draws : [undefined]) {
    const values = new Map<string, number[]>(subjects.map(({ on, index }) => [`${on} ${index}`, []]));
    for (const { on, index, value } of verdicts.filter((each) => (each.draw ?? draw) === draw)) {
      values.get(`${on} ${index}`)?.push(value);
    }
    for (const { on, index, scale: { min, max } = { min: 0, max: 1 } } of subjects) {
      const [value, ...more] = values.get(`${on} ${index}`) ?? [];
      if (value === undefined || more.length > 0 || !Number.isInteger(value) || value < min || value > max) {
        throw new Problem(
          "invalid_request",
          `Give one verdict on ${on} ${index}: a whole number from ${min} to ${max}.`,
          at,
        );
      }
    }
  }
}
