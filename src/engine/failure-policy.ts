import { hashOf } from "../core/hash.ts";
import { Problem } from "../core/problem.ts";
import { causeOf, fill, needsSiblings, siblingMean, unscoredProblem } from "../core/rewards/fill.ts";
import { scoresOf, type Tally } from "../core/rewards/group-scores.ts";
import type { Scores } from "../core/rewards/request.ts";
import type { Env } from "../features/env.ts";
import type { Order } from "./context.ts";
import type { Group } from "./read-groups.ts";
import { type Failed, failuresAllowed, windowSize } from "./runs/failure-window.ts";
import type { Membership } from "./siblings.ts";

/** The key under which a group's siblings meet, or undefined when it needs none from other requests. */
export function siblingKey(group: Group, { settings, scorer, payer }: Order): string | undefined {
  const { on_failure, group_size, run, step } = settings;
  const isWhole = group.answers.length >= (group_size ?? 2);
  if (on_failure !== "fill" || isWhole) return undefined;
  return hashOf([run ?? payer.keyId, step, scorer, group_size, group.prompt, group.rubric?.id, group.reference]);
}

/** Applies `on_failure` to one method's scores. `member` is given where siblings arrive in other requests. */
export async function applyFailurePolicy(
  tally: Tally,
  group: Group,
  order: Order,
  member?: Membership,
): Promise<Scores> {
  const { on_failure, float32 } = order.settings;
  const unscored = tally.rewards.indexOf(null);
  if (unscored < 0 || on_failure === "null") return scoresOf(tally);
  if (on_failure === "error") throw unscoredProblem(tally.results, unscored, group.at);

  const siblings =
    member && needsSiblings(tally) ? await member.siblings(order.deadline) : siblingMean(tally.standings, false);
  return fill(tally, siblings, float32, group.at);
}

/** Filling is sound for the odd failure. When the judge fails often the run should stop, but no policy may stop it. */
export async function refuseFrequentFailures(
  env: Env,
  { standings, results }: Tally,
  { prompt }: Group,
  { window, settings }: Order,
): Promise<void> {
  if (!window || !standings.includes(null)) return;
  const question = hashOf([prompt, settings.step]).slice(0, 12);
  const failed = results.flatMap(({ response_id }, index): Failed[] =>
    standings[index] === null ? [[`${question} ${index} ${response_id?.slice(-12)}`, window.firstNumber + index]] : [],
  );
  const failures = await env.RUN.getByName(window.name).recordFailures(failed);
  if (settings.on_failure !== "fill" || failures <= failuresAllowed) return;
  const latest = causeOf(results[standings.lastIndexOf(null)]);
  throw new Problem(
    "too_many_failures",
    `${failures} of the last ${windowSize} responses went unscored. Latest: ${latest}`,
  );
}
