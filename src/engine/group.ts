import type { Failure } from "../core/failure.ts";
import { hashOf } from "../core/hash.ts";
import type { Path } from "../core/problem.ts";
import type { Compilation, Rubric } from "../core/rubric/rubric.ts";
import type { PlanInputs } from "../core/scoring/plan.ts";
import type { Message } from "../core/transcript/conversation.ts";

export interface Answer {
  id: string;
  /** Absent when only stored verdicts may be used. */
  text?: string;
  /** Set when it is not to be judged at all. */
  failure?: Failure;
}

/** What a group was asked, and how it is marked. */
export interface Task {
  prompt: Message[];
  rubric?: Rubric;
  compilation?: Compilation;
  /** Whether the store already has the rubric and the compilation. */
  stored: boolean;
}

export interface Group extends Task {
  /** Where it stands in the request, for errors. */
  at: Path;
  reference?: string;
  answers: Answer[];
  lengths?: number[];
}

export function planInputsOf(
  { rubric, compilation, reference }: Task & Pick<Group, "reference">,
  step?: number,
): PlanInputs {
  return { checklist: rubric, dimensions: compilation?.dimensions, reference, step };
}

export function responseIdOf(answer: string): string {
  return `rs_${hashOf(answer)}`;
}
