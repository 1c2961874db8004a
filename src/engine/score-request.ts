import { waitUntil } from "cloudflare:workers";
import { limits } from "../core/limits.ts";
import { describeError, log } from "../core/log.ts";
import { type Path, Problem, unpack } from "../core/problem.ts";
import { summarize } from "../core/rewards/group-scores.ts";
import type { RewardSettings, RewardsReply } from "../core/rewards/request.ts";
import type { Scorer } from "../core/runs/run.ts";
import { sum } from "../core/scoring/formulas.ts";
import { readsDimensions } from "../core/scoring/methods.ts";
import { planFor, refuseUnusedOptions } from "../core/scoring/plan.ts";
import { refuseUnclearThinking, type ThinkingTally } from "../core/transcript/answer.ts";
import type { Message } from "../core/transcript/conversation.ts";
import { embeddedName, embeddedNotice, generatorOf, judgeNamed, type Model } from "../features/config.ts";
import type { Env } from "../features/env.ts";
import { retried } from "../features/retried.ts";
import { observe } from "../features/rewards/observation.ts";
import { refuseGuessedContext } from "../llm/context.ts";
import { droppedParameters } from "../llm/profiles.ts";
import { totalUsage } from "../llm/spend.ts";
import { rolloutGroupFor } from "../objects/rollout-group.ts";
import type { Admission } from "../objects/run.ts";
import { openDatabase } from "../store/database.ts";
import type { Payer } from "./account.ts";
import type { Commission } from "./context.ts";
import { scorerOf } from "./fingerprint.ts";
import { checkLengths, type GivenGroup, type Group, materialOf, readAnswers, taskReader } from "./read-groups.ts";
import type { Priority } from "./scheduling/judge-queue.ts";

/** Its `run` and `budget` pay for a request that names no run of its own. */
export interface Caller extends Payer, Pick<Commission, "keepsNothing"> {
  mayWrite?: boolean;
  /** A trainer never gets the embedded judge by default. */
  training?: boolean;
  priority?: Priority;
  firstDraw?: number;
}

/** The one way in for training, the CLI and everything else that scores. */
export async function scoreGroups(
  env: Env,
  settings: RewardSettings,
  given: GivenGroup[],
  caller: Caller,
  pathOf: (index: number) => Path = (index) => ["groups", index],
): Promise<RewardsReply> {
  const readTask = await taskReader(openDatabase(env), given);
  const thinking: ThinkingTally = { responses: 0, loneClosingTags: 0 };
  const groups = given.map((each, index): Group => {
    const at = pathOf(index);
    const task = readTask(each, at);
    const { tally, ...answers } = readAnswers(each, task, settings, at);
    thinking.responses += tally.responses;
    thinking.loneClosingTags += tally.loneClosingTags;
    return { ...task, ...answers, at, reference: each.reference ?? undefined };
  });
  return scorePrepared(env, settings, groups, caller, thinking);
}

export async function scorePrepared(
  env: Env,
  settings: RewardSettings,
  groups: Group[],
  caller: Caller,
  thinking: ThinkingTally = { responses: 0, loneClosingTags: 0 },
): Promise<RewardsReply> {
  const deadline = Date.now() + settings.deadline_s * 1000;
  const judge = judgeNamed(env, settings.judge);
  refuseUnusedOptions([settings.method, ...settings.also], settings);
  if (settings.run === undefined) refuseUnclearThinking(thinking);
  // Every group is checked before any is sent, so a bad request costs nothing.
  const calls = sum(groups.map((group) => checkGroup(group, settings)));
  if (calls > 0 && (caller.training || settings.run)) {
    refuseEmbeddedByDefault(judge, settings);
    refuseGuessedContext(judge);
  }

  const scorer = scorerOf(settings, judge, generatorOf(env));
  const admission = await admit(env, settings, scorer, caller, thinking, groups);
  const { run, budget } = settings.run === undefined ? caller : { run: settings.run, budget: admission?.budget };
  const payer = { keyId: caller.keyId, run, budget };
  let firstNumber = admission?.firstNumber ?? 0;
  const deliveries = await Promise.all(
    groups.map(async (group) => {
      const window = admission && { name: admission.name, firstNumber };
      firstNumber += group.answers.length;
      const order = {
        settings,
        scorer: scorer.id,
        deadline,
        mayWrite: caller.mayWrite ?? false,
        window,
        firstDraw: caller.firstDraw ?? 0,
        priority: caller.priority ?? "reward",
        keepsNothing: caller.keepsNothing,
        payer,
      };
      const delivery = await retried(async () => rolloutGroupFor(env, homeOf(group, settings)).score(group, order));
      return { ...unpack(delivery), group, window };
    }),
  );

  if (admission?.mustPin && deliveries.some(({ value }) => value.rewards.some((reward) => reward !== null))) {
    unpack(await env.RUN.getByName(admission.name).pin(admission.name, scorer, settings.allow_scorer_change));
  }
  if (admission && settings.run !== undefined) {
    const observations = deliveries.map(({ group, window, ...delivery }) =>
      observe(group, delivery, settings, { ...admission, ...window }),
    );
    // The reply does not wait for the monitor, and does not fail with it.
    const observing = env.RUN.getByName(admission.name).observe(admission.name, observations);
    waitUntil(observing.catch((error) => log("monitor_unreachable", { error: describeError(error) })));
  }

  const scored = deliveries.map(({ value }) => value);
  const usage = totalUsage(deliveries.map((delivery) => delivery.usage));
  const summary = summarize(scored);
  const storageFailed = deliveries.some((delivery) => delivery.storageFailed);
  if (storageFailed || summary.scored < summary.total) {
    const codes = scored.flatMap(({ results }) =>
      results.flatMap((each) => (each.status === "unscored" ? each.error.code : [])),
    );
    log("scored_with_faults", {
      key_id: caller.keyId,
      run,
      unscored: codes.length,
      codes: [...new Set(codes)].join(),
      storage_failed: Number(storageFailed),
    });
  }
  const usedEmbedded = (calls > 0 && judge.binding) || (usage.generator_calls > 0 && generatorOf(env).binding);
  return {
    scorer: scorer.id,
    judge: {
      name: judge.name,
      model: judge.model,
      dropped_parameters: droppedParameters(judge.profile, Number(scorer.settings.temperature)),
    },
    usage,
    warnings: [...(usedEmbedded ? [embeddedNotice] : []), ...(storageFailed ? [storageWarning] : [])],
    alarms: admission?.alarms.filter(({ active }) => active) ?? [],
    summary,
    groups: scored,
  };
}

const storageWarning = "The database refused a write. These rewards are sound, but a retry would be judged again.";

/** Gives the most judge calls that the group can need. */
function checkGroup(group: Group, settings: RewardSettings): number {
  const { at, answers } = group;
  checkLengths(group.lengths, answers.length, settings.length_penalty !== undefined, at);
  const perResponse = [...new Set([settings.method, ...settings.also])].map((name) => {
    const { question, draws, ruled, basis } = planFor(name, materialOf(group, settings.step), settings, at);
    const toBeCompiled = readsDimensions(name) && !group.compilation && ruled.length < basis.criteria.length;
    const items = Math.max(question.items.length, toBeCompiled ? 5 : 0);
    return draws * Math.ceil(items / (settings.items_per_call ?? limits.criteria));
  });
  const calls = answers.length * sum(perResponse);
  if (calls > limits.judgeCallsPerGroup) {
    const advice = "Split the group, raise `items_per_call` or lower `draws`.";
    throw new Problem(
      "too_large",
      `This group needs ${calls} judge calls; the limit is ${limits.judgeCallsPerGroup}. ${advice}`,
      at,
    );
  }
  return calls;
}

function refuseEmbeddedByDefault(judge: Model, settings: RewardSettings): void {
  if (!judge.binding || settings.judge === embeddedName) return;
  const advice = `To train on it all the same, ask for it by name: judge=${embeddedName}.`;
  throw new Problem("embedded_judge_refused", `${embeddedNotice} ${advice}`, ["judge"]);
}

/** A request that names no run and fills nothing has no state to keep, and skips the trip. */
async function admit(
  env: Env,
  { run, on_failure, allow_scorer_change }: RewardSettings,
  scorer: Scorer,
  { keyId }: Caller,
  thinking: ThinkingTally,
  groups: Group[],
): Promise<(Admission & { name: string }) | undefined> {
  if (run === undefined && on_failure !== "fill") return undefined;
  // No run's name has a space.
  const name = run ?? `${keyId} ${scorer.id}`;
  const responses = sum(groups.map(({ answers }) => answers.length));
  const application = { name: run, scorer, changeIsMeant: allow_scorer_change, responses, thinking };
  return { ...unpack(await env.RUN.getByName(name).admit(application)), name };
}

/** A stored rubric may serve other prompts than its own. Until it is compiled they must all meet where that is done. */
function homeOf({ prompt, rubric, compilation }: Group, { method, also }: RewardSettings): Message[] {
  return rubric && !compilation && [method, ...also].some(readsDimensions) ? rubric.prompt : prompt;
}
