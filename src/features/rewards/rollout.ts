import { z } from "zod";
import { type Path, Problem } from "../../core/problem.ts";
import type { GivenSettings } from "../../core/rewards/request.ts";
import { subjectFields } from "../../core/rewards/request.ts";
import { partsOf } from "../../core/rubric/read-row.ts";
import { parseIfText } from "../../core/rubric/read-rubric.ts";
import { isStoredId } from "../../core/rubric/rubric.ts";
import { type Alarm, alarmCodes } from "../../core/runs/monitor.ts";
import type { ComponentName } from "../../core/scoring/charges.ts";
import { componentNames } from "../../core/scoring/charges.ts";
import { opensThinking } from "../../core/transcript/policy-thinking.ts";
import type { ChatText } from "../../core/transcript/read-messages.ts";
import { readTemplated } from "../../core/transcript/templated-prompt.ts";
import { isRecord, validate } from "../../core/validate.ts";
import type { GivenGroup } from "../../engine/read-groups.ts";
import type { Env } from "../env.ts";
import { scoreGroups } from "./score.ts";

/** One response, as a trainer sends it. */
export interface Rollout {
  prompt: ChatText;
  response: ChatText;
  label: unknown;
  /** The tokens that the policy sampled. */
  length?: number | null;
  promptAt: Path;
  labelAt: Path;
}

type AlarmKey = `alarm_${Alarm["code"]}`;
type ComponentKey = `reward_${ComponentName}`;
const component = z.number().optional().describe("Under `guarded`: a component of the reward.");
const alarmFlag = z.number().describe("1 while this alarm of the run holds.");

/** The same keys on every reply under one method: a key that comes and goes crashes OpenRLHF and verl. */
export const logsSchema = z.object({
  judge_failed: z.number().describe("1 if the reward is a fill, not a score."),
  fill_approximate: z.number().describe("1 if the fill is not known to be of its own whole group."),
  empty_answer: z.number().describe("1 if there was nothing to grade, as when thinking never closes."),
  ...(Object.fromEntries(alarmCodes.map((code) => [`alarm_${code}`, alarmFlag])) as Record<AlarmKey, typeof alarmFlag>),
  ...(Object.fromEntries(componentNames.map((name) => [`reward_${name}`, component])) as Record<
    ComponentKey,
    typeof component
  >),
});
export type RolloutReward = { reward: number } & z.infer<typeof logsSchema>;

const labelFields = z.object({ prompt: subjectFields.prompt, reference: subjectFields.reference });

function toGroup({ prompt, response, label, length, promptAt, labelAt }: Rollout, countsTokens: boolean): GivenGroup {
  const given = label === "" || isStoredId(label) ? label || undefined : parseIfText(label, labelAt);
  const parts = isRecord(given) ? partsOf(given, labelAt) : undefined;
  const own = validate(labelFields, parts ?? {}, "invalid_request", labelAt);
  return {
    ...own,
    // A label with fields that no row has is the rubric itself, as Arrow's object of lists is.
    rubric: parts && (parts.rubric !== undefined || parts.unused.length === 0) ? parts.rubric : given,
    recoverPrompt: () => (typeof prompt === "string" ? readTemplated(prompt, promptAt) : prompt),
    responses: [response],
    lengths: countsTokens ? [length ?? 0] : undefined,
    opensThinking: typeof prompt === "string" && opensThinking(prompt),
  };
}

export async function scoreRollouts(
  env: Env,
  options: Omit<GivenSettings, "also" | "float32">,
  rollouts: Rollout[],
  keyId: string,
): Promise<RolloutReward[]> {
  const countsTokens = options.length_penalty?.unit === "tokens";
  if (countsTokens && rollouts.some(({ length }) => typeof length !== "number")) {
    const advice = "This trainer sends no token counts. Add length_penalty.unit=characters, with its start and end.";
    throw new Problem("invalid_request", advice, ["length_penalty", "unit"]);
  }
  // OpenRLHF sends empty lists to a second reward URL.
  if (rollouts.length === 0) return [];
  const settings = { ...options, also: [], float32: true };
  const labelOf = (index: number) => rollouts[index]?.labelAt ?? [];
  const { groups, alarms } = await scoreGroups(
    env,
    settings,
    rollouts.map((rollout) => toGroup(rollout, countsTokens)),
    { keyId, training: true },
    labelOf,
  ).catch(pointAtLabel);
  const flags = alarmCodes.map((code) => [`alarm_${code}`, Number(alarms.some((alarm) => alarm.code === code))]);
  return groups.map(({ rewards: [reward], results: [result] }) => ({
    reward: reward as number,
    judge_failed: Number(result?.status === "unscored"),
    fill_approximate: Number(result?.status === "unscored" && result.approximate === true),
    empty_answer: Number(result?.status === "scored" && result.empty === true),
    ...(Object.fromEntries(flags) as Record<AlarmKey, number>),
    ...Object.fromEntries(Object.entries(result?.components ?? {}).map(([name, value]) => [`reward_${name}`, value])),
  }));
}

/** A label is the rubric itself, so a pointer into the group that we made of it has a step too many. */
function pointAtLabel(error: unknown): never {
  if (!(error instanceof Problem)) throw error;
  const pointer = error.pointer?.replace(/^(\/label(?:s\/\d+)?)\/(?:rubric|responses\/0)/, "$1");
  throw Problem.from({ ...error.data, pointer });
}
