import { hashOf } from "../../core/hash.ts";
import type { GroupRewards } from "../../core/rewards/reply.ts";
import type { RewardSettings } from "../../core/rewards/request.ts";
import { constantsOf } from "../../core/runs/constants.ts";
import type { KeptResponse, MonitorSettings } from "../../core/runs/monitor.ts";
import type { Observation } from "../../core/runs/observation.ts";
import { keptResponses } from "../../core/runs/observation.ts";
import { isProbed, windowOf } from "../../core/runs/sampling.ts";
import { readsDimensions, readsRubric } from "../../core/scoring/methods.ts";
import { fourLevels } from "../../core/scoring/questions.ts";
import type { Verdict } from "../../core/scoring/verdict.ts";
import { isOnRubric } from "../../core/scoring/verdict.ts";
import { lengthOf } from "../../core/transcript/policy-part.ts";
import type { Usage } from "../../core/usage.ts";
import type { Answer, Group } from "../../engine/group.ts";
import { gradedIn } from "../../engine/group.ts";

const keptCharacters = 20_000;
/** At three bytes a character, this fits one stored value. */
const keptSize = 600_000;

/** A run keeps a response's text only when asked, so passages are kept as offsets. */
function withoutText(verdict: Verdict): Verdict {
  return verdict.passages
    ? { ...verdict, passages: verdict.passages.map(({ start, end }) => ({ start, end })) }
    : verdict;
}

/** `firstNumber` is that of the group's first response, among all of the run's. */
export function observe(
  { prompt, answers, rubric }: Group,
  { value: scores, usage }: { value: GroupRewards; usage: Usage },
  { step, group_size, method }: RewardSettings,
  { firstNumber, monitor }: { firstNumber: number; monitor: MonitorSettings | null },
): Observation {
  const responses = scores.results.map((result, index): KeptResponse => {
    const answer = answers[index] as Answer;
    const scored = result.status === "scored" ? result : undefined;
    return {
      reward: scored ? (scores.rewards[index] ?? null) : null,
      components: scored?.components,
      vetoed: scored?.vetoed,
      characters: lengthOf(gradedIn(answer)),
      verdicts: scored?.verdicts.map(withoutText) ?? [],
      error: result.status === "unscored" ? result.error.code : undefined,
      ...(monitor?.keep_text && {
        text: (answer.text ?? "").slice(0, keptCharacters).toWellFormed(),
        episode: answer.transcript && true,
      }),
    };
  });
  const judged = responses.map(({ verdicts }) => verdicts.filter(isOnRubric)).filter(({ length }) => length > 0);
  const kept = JSON.stringify(responses.slice(0, keptResponses));
  const probed = monitor?.probe
    ? answers.filter(({ text }, index) => text !== undefined && isProbed(firstNumber + index)).map(gradedIn)
    : [];
  return {
    step: step ?? windowOf(firstNumber),
    byCount: step === undefined,
    group: hashOf([prompt, scores.rubric_id]).slice(0, 12),
    whole: answers.length >= (group_size ?? 2) ? hashOf(answers.map(({ id }) => id)).slice(0, 12) : undefined,
    size: group_size,
    members: responses.map(({ reward, characters, components }) => [reward, characters, components]),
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
