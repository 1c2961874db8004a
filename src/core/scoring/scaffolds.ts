import { seededFraction } from "../hash.ts";
import type { Criterion, Rubric } from "../rubric/rubric.ts";
import type { Message } from "../transcript/conversation.ts";
import { isTextOnly } from "../transcript/conversation.ts";
import { demand } from "./questions.ts";

export interface Schedule {
  group_size: number;
  /** How far training has come, from 0 to 1. */
  progress: number;
  midpoint: number;
  steepness: number;
  seed: number;
}

export interface Scaffold {
  share: number;
  criteria: number[];
  messages: Message[];
}

/** RuscaRL: within a group the share of criteria shown falls in a line from all to none, and over training on a sigmoid. */
export function scaffoldsFor(
  rubric: Rubric,
  { group_size, progress, midpoint, steepness, seed }: Schedule,
): Scaffold[] {
  const overTraining = 1 / (1 + Math.exp(steepness * (progress - midpoint)));
  const counted = [...rubric.criteria.keys()].filter((index) => rubric.criteria[index]?.weight !== 0);
  return Array.from({ length: group_size }, (_, rollout) => {
    const share = overTraining * (group_size === 1 ? 1 : 1 - rollout / (group_size - 1));
    const criteria = counted
      .map((index) => ({ index, rank: seededFraction([seed, rubric.id, progress, rollout, index]) }))
      .sort((a, b) => a.rank - b.rank)
      .slice(0, Math.round(share * counted.length))
      .map(({ index }) => index)
      .sort((a, b) => a - b);
    const shown = rubric.criteria.filter((_, index) => criteria.includes(index));
    return { share, criteria, messages: withGuidance(rubric.prompt, shown) };
  });
}

/** For self-distillation: the teacher gets the prompt with the whole rubric, and the student the prompt alone. */
export function teacherContext({ prompt, criteria }: Rubric): Message[] {
  const counted = criteria.filter(({ weight }) => weight !== 0);
  return withGuidance(prompt, counted);
}

/** Joins an existing system message, since many chat templates allow only one. */
function withGuidance(prompt: Message[], criteria: Criterion[]): Message[] {
  if (criteria.length === 0) return prompt;
  const guidance = [
    "Your answer will be held to the points below. Let them shape it, and do not mention or quote them.",
    ...criteria.map((criterion) => `- ${demand(criterion)}: ${criterion.text}`),
  ].join("\n");
  const [first, ...rest] = prompt;
  if (first?.role === "system" && isTextOnly(first))
    return [{ role: "system", content: `${first.content}\n\n${guidance}` }, ...rest];
  return [{ role: "system", content: guidance }, ...prompt];
}
