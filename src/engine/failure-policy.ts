import { hashOf } from "../core/hash.ts";
import { Problem } from "../core/problem.ts";
import { causeOf, countedIn, fill, needsSiblings, siblingMean, unscoredProblem } from "../core/rewards/fill.ts";
import { type GroupScores, scoresOf } from "../core/rewards/group-scores.ts";
import type { Scores } from "../core/rewards/reply.ts";
import type { ScoringContext } from "./context.ts";
import type { Group } from "./group.ts";
import type { Ports } from "./ports.ts";
import { type Failed, failuresAllowed, windowSize } from "./runs/failure-window.ts";
import type { Membership } from "./siblings.ts";

/** The key under which a group's siblings meet, or undefined when it needs none from other requests. */
export function siblingKey(group: Group, { settings, scorer, payer }: ScoringContext): string | undefined {
  const { on_failure, group_size, run, step } = settings;
  const isWhole = group.answers.length >= (group_size ?? 2);
  if (on_failure !== "fill" || isWhole) return undefined;
  return hashOf([run ?? payer.keyId, step, scorer, group_size, group.prompt, group.rubric?.id, group.reference]);
}

/** Applies `on_failure` to one method's scores. `member` is given where siblings arrive in other requests. */
export async function applyFailurePolicy(
  scores: GroupScores,
  group: Group,
  context: ScoringContext,
  member?: Membership,
): Promise<Scores> {
  const { on_failure, float32 } = context.settings;
  const unscored = scores.rewards.indexOf(null);
  if (unscored < 0 || on_failure === "null") return scoresOf(scores);
  if (on_failure === "error") throw unscoredProblem(scores.results, unscored, group.at);

  const siblings =
    member && needsSiblings(scores) ? await member.siblings(context.deadline) : siblingMean(countedIn(scores), false);
  return fill(scores, siblings, float32, group.at);
}

/** Filling is sound for the odd failure. When the judge fails often the run should stop, but no policy may stop it. */
export async function refuseFrequentFailures(
  ports: Ports,
  { finalRewards, results }: GroupScores,
  { prompt }: Group,
  { window, settings }: ScoringContext,
): Promise<void> {
  if (!window || !finalRewards.includes(null)) return;
  const question = hashOf([prompt, settings.step]).slice(0, 12);
  const failed = results.flatMap(({ response_id }, index): Failed[] =>
    finalRewards[index] === null
      ? [[`${question} ${index} ${response_id?.slice(-12)}`, window.firstNumber + index]]
      : [],
  );
  const failures = await ports.runNamed(window.name).recordFailures(failed);
  if (settings.on_failure !== "fill" || failures <= failuresAllowed) return;
  const latest = causeOf(results[finalRewards.lastIndexOf(null)]);
  throw new Problem(
    "too_many_failures",
    `${failures} of the last ${windowSize} responses went unscored. Latest: ${latest}`,
  );
}
