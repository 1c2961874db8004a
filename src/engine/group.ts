import type { Failure } from "../core/failure.ts";
import { hashOf } from "../core/hash.ts";
import type { Path } from "../core/problem.ts";
import type { Compilation, Rubric } from "../core/rubric/rubric.ts";
import type { PlanInputs } from "../core/scoring/plan.ts";
import type { Message } from "../core/transcript/conversation.ts";
import { imagesOf } from "../core/transcript/conversation.ts";
import type { Graded } from "../core/transcript/policy-part.ts";
import { show } from "../core/transcript/show.ts";
import { transcriptNotice } from "./prompts/transcript-notice.ts";

export interface Answer {
  id: string;
  /** What the judge is shown. Absent when only stored verdicts may be used. */
  text?: string;
  /** Present unless that is the policy's plain text. */
  transcript?: Message[];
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

/** A transcript's id covers how the judge is told to read it, since a verdict's key knows a response only by its id. */
export function answerOf(graded: Graded): Answer & { text: string } {
  if (typeof graded === "string") return { id: `rs_${hashOf(graded)}`, text: graded };
  const text = show(graded);
  return { id: `rs_${hashOf([transcriptNotice, text, imagesOf(graded)])}`, text, transcript: graded };
}

export function gradedIn({ text = "", transcript }: Answer): Graded {
  return transcript ?? text;
}
