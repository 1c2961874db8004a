import { limits } from "../core/limits.ts";
import { type Path, Problem, unpack } from "../core/problem.ts";
import { summarize } from "../core/rewards/group-scores.ts";
import type { GroupRewards, RewardsReply } from "../core/rewards/reply.ts";
import type { GivenSettings, RewardSettings } from "../core/rewards/request.ts";
import type { MonitorSettings } from "../core/runs/monitor.ts";
import type { Scorer } from "../core/runs/run.ts";
import { sum } from "../core/scoring/formulas.ts";
import { defaultMethod, readsDimensions } from "../core/scoring/methods.ts";
import { planFor, refuseUnusedOptions } from "../core/scoring/plan.ts";
import type { Message } from "../core/transcript/conversation.ts";
import type { ThinkingCounts } from "../core/transcript/policy-thinking.ts";
import { refuseUnclearThinking } from "../core/transcript/policy-thinking.ts";
import { totalUsage } from "../core/usage.ts";
import { refuseGuessedContext } from "../llm/context.ts";
import type { Model } from "../llm/models.ts";
import { embeddedName, embeddedNotice, generatorOf, judgeNamed } from "../llm/models.ts";
import { droppedParameters } from "../llm/profiles.ts";
import type { CallContext, Payer, WithUsage } from "./context.ts";
import { scorerOf } from "./fingerprint.ts";
import type { Group } from "./group.ts";
import { planInputsOf } from "./group.ts";
import type { Ports } from "./ports.ts";
import { checkLengths, type GivenGroup, readAnswers, taskReader } from "./read-groups.ts";
import type { Admission } from "./runs/run-guard.ts";
import type { Priority } from "./scheduling/gate.ts";

/** Its `run` and `budget` pay for a request that names no run of its own. */
export interface Caller extends Payer, Pick<CallContext, "keepsNothing"> {
  mayWrite?: boolean;
  /** A trainer never gets the embedded judge by default. `fill` implies it. */
  training?: boolean;
  priority?: Priority;
  firstDraw?: number;
}

/** The reply, with what a host needs to log the request and to monitor its run. */
export interface ScoredRequest {
  reply: RewardsReply;
  settings: RewardSettings;
  payer: Payer;
  groups: (WithUsage<GroupRewards> & { group: Group; firstNumber: number })[];
  monitor: MonitorSettings | null;
}

/** The one way in for training, the CLI and everything else that scores. */
export async function scoreRequest(
  ports: Ports,
  settings: GivenSettings,
  given: GivenGroup[],
  caller: Caller,
  pathOf: (index: number) => Path = (index) => ["groups", index],
): Promise<ScoredRequest> {
  const readTask = await taskReader(ports.store, given);
  const thinking: ThinkingCounts = { responses: 0, loneClosingTags: 0 };
  const groups = given.map((each, index): Group => {
    const at = pathOf(index);
    const task = readTask(each, at);
    const { counts, ...answers } = readAnswers(each, task, settings, at);
    thinking.responses += counts.responses;
    thinking.loneClosingTags += counts.loneClosingTags;
    return { ...task, ...answers, at, reference: each.reference ?? undefined };
  });
  return scoreReadGroups(ports, settings, groups, caller, thinking);
}

export async function scoreReadGroups(
  ports: Ports,
  given: GivenSettings,
  groups: Group[],
  caller: Caller,
  thinking: ThinkingCounts = { responses: 0, loneClosingTags: 0 },
): Promise<ScoredRequest> {
  const deadline = Date.now() + given.deadline_s * 1000;
  const method = given.method ?? (given.run && (await ports.runNamed(given.run).methodOf(given.run)));
  const settings = { ...given, method: method || defaultMethod };
  const judge = judgeNamed(ports.models, settings.judge);
  refuseUnusedOptions([settings.method, ...settings.also], settings);
  if (settings.run === undefined) refuseUnclearThinking(thinking);
  // Every group is checked before any is sent, so a bad request costs nothing.
  const calls = sum(groups.map((group) => checkGroup(group, settings)));
  if (calls > 0 && (caller.training || settings.run || settings.on_failure === "fill")) {
    refuseEmbeddedByDefault(judge, settings);
    refuseGuessedContext(judge);
  }

  const scorer = scorerOf(settings, judge, generatorOf(ports.models));
  const admission = await admit(ports, settings, scorer, caller, thinking, groups);
  const { run, budget } = settings.run === undefined ? caller : { run: settings.run, budget: admission?.budget };
  const payer = { keyId: caller.keyId, run, budget };
  let firstNumber = admission?.firstNumber ?? 0;
  const results = await Promise.all(
    groups.map(async (group) => {
      const window = admission && { name: admission.name, firstNumber };
      firstNumber += group.answers.length;
      const context = {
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
      const result = await ports.scorerFor(homeOf(group, settings)).score(group, context);
      return { ...unpack(result), group, firstNumber: window?.firstNumber ?? 0 };
    }),
  );

  if (admission?.mustPin && results.some(({ value }) => value.rewards.some((reward) => reward !== null))) {
    unpack(await ports.runNamed(admission.name).pin(admission.name, scorer, settings.allow_scorer_change));
  }

  const scored = results.map(({ value }) => value);
  const usage = totalUsage(results.map((result) => result.usage));
  const storageFailed = results.some((result) => result.storageFailed);
  const usedEmbedded = (calls > 0 && judge.binding) || (usage.generator_calls > 0 && generatorOf(ports.models).binding);
  const reply = {
    method: settings.method,
    scorer: scorer.id,
    judge: {
      name: judge.name,
      model: judge.model,
      dropped_parameters: droppedParameters(judge.profile, Number(scorer.settings.temperature)),
    },
    usage,
    warnings: [...(usedEmbedded ? [embeddedNotice] : []), ...(storageFailed ? [storageWarning] : [])],
    alarms: admission?.alarms.filter(({ active }) => active) ?? [],
    summary: summarize(scored),
    groups: scored,
  };
  return { reply, settings, payer, groups: results, monitor: admission?.monitor ?? null };
}

const storageWarning = "The database refused a write. These rewards are sound, but a retry would be judged again.";

/** Gives the most judge calls that the group can need. */
function checkGroup(group: Group, settings: RewardSettings): number {
  const { at, answers } = group;
  checkLengths(group.lengths, answers.length, settings.length_penalty !== undefined, at);
  const perResponse = [...new Set([settings.method, ...settings.also])].map((name) => {
    const { question, draws, ruled, weighed } = planFor(name, planInputsOf(group, settings.step), settings, at);
    const toBeCompiled = readsDimensions(name) && !group.compilation && ruled.length < weighed.criteria.length;
    const items = (name === "conjunctive" || !toBeCompiled ? 0 : 5) + question.items.length;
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
  ports: Ports,
  { run, on_failure, allow_scorer_change }: RewardSettings,
  scorer: Scorer,
  { keyId }: Caller,
  thinking: ThinkingCounts,
  groups: Group[],
): Promise<(Admission & { name: string }) | undefined> {
  if (run === undefined && on_failure !== "fill") return undefined;
  // No run's name has a space.
  const name = run ?? `${keyId} ${scorer.id}`;
  const responses = sum(groups.map(({ answers }) => answers.length));
  const request = { name: run, scorer, changeIsMeant: allow_scorer_change, responses, thinking };
  return { ...unpack(await ports.runNamed(name).admit(request)), name };
}

/** A stored rubric may serve other prompts than its own. Until it is compiled they must all meet where that is done. */
function homeOf({ prompt, rubric, compilation }: Group, { method, also }: RewardSettings): Message[] {
  return rubric && !compilation && [method, ...also].some(readsDimensions) ? rubric.prompt : prompt;
}
