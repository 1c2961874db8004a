import { z } from "zod";

interface Guidance {
  expert: string;
  /** What a checklist should look at. */
  checklist: string;
  /** What the stages of a good answer tend to be. */
  stages: string;
  /** What tends to void a stage. */
  failures: string;
}

export const domains = {
  medicine: {
    expert: "an experienced clinician",
    checklist:
      "the right diagnosis or advice, the clinical reasoning behind it, red flags and safety, what must be asked or ruled out, and language that suits this reader",
    stages: "ruling out danger, working the problem up, deciding what to do, and telling this person clearly",
    failures:
      "urgent care is delayed, the decision is buried in material nobody asked for, or a needless or risky test is advised",
  },
  science: {
    expert: "a scientist who teaches this subject",
    checklist:
      "the final result with its units, the principles used, each step of the derivation, stated assumptions, and common misconceptions",
    stages: "setting the problem up, choosing the principles, carrying the derivation through, and stating the result",
    failures:
      "a step does not follow, the result is wrong or hedged among several, or a pitfall of the checklist is committed",
  },
  writing: {
    expert: "a demanding editor",
    checklist:
      "the brief's constraints, substance, structure, voice and fit to the audience, and accuracy where facts matter",
    stages: "meeting the brief, developing the substance, shaping the piece, and getting the voice right",
    failures: "the piece talks about a requirement instead of meeting it, is padded, or breaks a stated constraint",
  },
  dialogue: {
    expert: "someone skilled at helping people in conversation",
    checklist:
      "what the user wants in their latest turn, use of what was said earlier, accuracy, tone, and when to ask instead of assume",
    stages: "understanding what is wanted now, giving it, and keeping the tone and the thread",
    failures: "the latest turn goes unanswered, earlier turns are contradicted, or the reply lectures or rambles",
  },
  agent: {
    expert: "an engineer who reviews the work of agents that use tools",
    checklist:
      "the actions that the task needs, each as a call that can be seen with the arguments that it must have; what must be checked or confirmed before acting; risky, destructive or needless actions; and whether the closing report agrees with what the tools returned. Word an item about an action as doing it, never as saying it",
    stages: "finding out what is needed, acting on it safely, checking the outcome, and reporting it truthfully",
    failures:
      "an action is claimed but not taken, a needless or destructive call is made, or the report contradicts a tool's result",
  },
  general: {
    expert: "an expert in the prompt's subject",
    checklist: "accuracy, reasoning, completeness, style and safety",
    stages: "answering the main request, supporting the answer, and presenting it for this reader",
    failures:
      "the main answer is wrong, missing or buried in material nobody asked for, or topics are named but not dealt with",
  },
} satisfies Record<string, Guidance>;

export type Domain = keyof typeof domains;
export const domainSchema = z.enum(Object.keys(domains) as Domain[]);
