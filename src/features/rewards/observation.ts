import { hashOf } from "../../core/hash.ts";
import type { GroupRewards, RewardSettings } from "../../core/rewards/request.ts";
import { type Constants, constantsOf } from "../../core/runs/constants.ts";
import type { KeptResponse, MonitorSettings } from "../../core/runs/monitor.ts";
import { isProbed, windowOf } from "../../core/runs/sampling.ts";
import type { Member } from "../../core/runs/totals.ts";
import { type MethodName, readsDimensions, readsRubric } from "../../core/scoring/methods.ts";
import { fourLevels } from "../../core/scoring/questions.ts";
import { countCharacters } from "../../core/transcript/answer.ts";
import type { Message } from "../../core/transcript/conversation.ts";
import type { Group } from "../../engine/read-groups.ts";
import type { Usage } from "../../llm/spend.ts";

export const keptResponses = 16;
const keptCharacters = 20_000;
/** At three bytes a character, this fits one stored value. */
const keptSize = 600_000;

/** What the monitor is told of one scored group, or of the piece of one that a request held. */
export interface Observation {
  step: number;
  byCount: boolean;
  /** Equal for the pieces of a group. */
  group: string;
  /** Set for a whole group, and equal when it is sent again. */
  whole?: string;
  size?: number;
  members: Member[];
  usage: Usage;
  rubric?: string;
  method: MethodName;
  constants: Constants;
  /** JSON, which crosses to the monitor faster than objects do. Only a few groups' is ever read. */
  responses?: string;
  probes?: { prompt: Message[]; answers: string[] };
}

/** `firstNumber` is that of the group's first response, among all of the run's. */
export function observe(
  { prompt, answers, rubric }: Group,
  { value: scores, usage }: { value: GroupRewards; usage: Usage },
  { step, group_size, method }: RewardSettings,
  { firstNumber, monitor }: { firstNumber: number; monitor: MonitorSettings | null },
): Observation {
  const responses = scores.results.map((result, index): KeptResponse => {
    const text = answers[index]?.text ?? "";
    return {
      reward: result.status === "scored" ? (scores.rewards[index] ?? null) : null,
      characters: countCharacters(text),
      verdicts: result.status === "scored" ? result.verdicts : [],
      error: result.status === "unscored" ? result.error.code : undefined,
      text: monitor?.keep_text ? text.slice(0, keptCharacters).toWellFormed() : undefined,
    };
  });
  const judged = responses
    .map(({ verdicts }) => verdicts.filter(({ on }) => on !== "overall"))
    .filter(({ length }) => length > 0);
  const kept = JSON.stringify(responses.slice(0, keptResponses));
  const probed = monitor?.probe
    ? answers.flatMap(({ text }, index) => (isProbed(firstNumber + index) ? (text ?? []) : []))
    : [];
  return {
    step: step ?? windowOf(firstNumber),
    byCount: step === undefined,
    group: hashOf([prompt, scores.rubric_id]).slice(0, 12),
    whole: answers.length >= (group_size ?? 2) ? hashOf(answers.map(({ id }) => id)).slice(0, 12) : undefined,
    size: group_size,
    members: responses.map(({ reward, characters }) => [reward, characters]),
    usage,
    rubric: (readsDimensions(method) ? scores.compilation_id : undefined) ?? scores.rubric_id ?? undefined,
    method,
    constants: constantsOf(readsRubric(method) ? judged : [], ([on, index]) =>
      on === "criterion" ? rubric?.criteria[index]?.scale : method === "graded" ? fourLevels : undefined,
    ),
    responses: kept.length <= keptSize ? kept : undefined,
    probes: probed.length > 0 ? { prompt, answers: probed } : undefined,
  };
}
