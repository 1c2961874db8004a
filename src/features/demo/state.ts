import type { EditName } from "../../core/audits/edits.ts";
import { hashOf } from "../../core/hash.ts";
import { Problem } from "../../core/problem.ts";
import type { Domain } from "../../core/rubric/domains.ts";
import type { RubricAsGiven } from "../../core/rubric/read-rubric.ts";
import type { Components } from "../../core/scoring/charges.ts";
import type { Verdict } from "../../core/scoring/verdict.ts";
import { readChecklistText } from "./checklist-text.ts";
import { type Example, examples } from "./examples.ts";

/** In characters, but for the counts of criteria, answers and edits. */
export const demoLimits = { question: 1000, checklist: 6000, criteria: 20, answer: 2000, answers: 3, edits: 2 };

export const demoMethods = ["guarded", "explicit", "protocol"] as const;
export type DemoMethod = (typeof demoMethods)[number];

/** What a visitor typed. */
export interface Draft {
  question: string;
  domain: Domain;
  checklist: string;
  answers: string[];
}

export interface Score {
  reward: number | null;
  verdicts: Verdict[];
  components?: Components;
  vetoed?: true;
  failure?: string;
}

export type ScoresByMethod = Partial<Record<DemoMethod, Score>>;

export interface Edited {
  edit: EditName;
  original: string;
  text: string;
}

/** A draft and all that has been made of it. It travels with the page, since the service keeps none of it. */
export interface DemoState extends Draft {
  rubric?: Omit<RubricAsGiven, "prompt">;
  /** Newest first. */
  edited: Edited[];
  /** By the hash of the text. */
  marks: Record<string, ScoresByMethod>;
}

export const blankState = (): DemoState => ({
  question: "",
  domain: "general",
  checklist: "",
  answers: [],
  edited: [],
  marks: {},
});

export function stateOfExample({ question, domain, dimensions, answers }: Example): DemoState {
  const lines = dimensions.flatMap(({ checklist }) => checklist);
  const checklist = lines.join("\n");
  const grouped = dimensions.map(({ checklist: own, ...prose }) => ({
    ...prose,
    criteria: own.map((line) => lines.indexOf(line)),
  }));
  const rubric = { ...readChecklistText(checklist), dimensions: grouped };
  return { ...blankState(), question, domain, checklist, answers: Object.values(answers), rubric };
}

export function exampleOf({ question }: Draft): Example | undefined {
  return Object.values(examples).find((example) => example.question === question);
}

/** Carries over whatever still applies to the draft, so that nothing is paid for twice. */
export function stateOf(draft: Draft, earlier?: DemoState): DemoState {
  const example = exampleOf(draft);
  const source = [earlier, example && stateOfExample(example)].find(
    (state) => state?.question === draft.question && state.checklist === draft.checklist,
  );
  const edited = source?.edited.filter(({ original }) => draft.answers.includes(original)) ?? [];
  const live = new Set(textsOf({ ...draft, edited }).map(hashOf));
  const marks = Object.fromEntries(Object.entries(source?.marks ?? {}).filter(([hash]) => live.has(hash)));
  return { ...draft, rubric: source?.rubric, edited, marks };
}

export function textsOf({ answers, edited }: Pick<DemoState, "answers" | "edited">): string[] {
  return [...answers, ...edited.map(({ text }) => text)];
}

export function scoresOf({ marks }: DemoState, text: string): ScoresByMethod | undefined {
  return marks[hashOf(text)];
}

/** `protocol` gives no criterion a verdict of its own, so it would refuse a veto. */
export function methodsOf({ rubric }: DemoState): DemoMethod[] {
  const hasVeto = rubric?.criteria.some(({ veto, rule }) => veto && !rule);
  return demoMethods.filter((method) => !(hasVeto && method === "protocol"));
}

export function unscoredTexts(state: DemoState): string[] {
  const lacks = (text: string) =>
    methodsOf(state).some((method) => typeof scoresOf(state, text)?.[method]?.reward !== "number");
  return [...new Set(textsOf(state))].filter(lacks);
}

/** Reads the checklist into the state, or says what is wrong with the draft. It spends nothing. */
export function checkDraft(state: DemoState): void {
  if (state.question === "") throw new Problem("invalid_request", "Type a question, or pick an example.");
  refuseOver(state.question.length, demoLimits.question, "characters in the question");
  refuseOver(state.answers.length, demoLimits.answers, "answers");
  for (const answer of state.answers) refuseOver(answer.length, demoLimits.answer, "characters in an answer");
  if (state.rubric || state.checklist === "") return;
  refuseOver(state.checklist.length, demoLimits.checklist, "characters in the checklist");
  const { prompt: _, ...rubric } = readChecklistText(state.checklist);
  refuseOver(rubric.criteria.length, demoLimits.criteria, "criteria");
  state.rubric = rubric;
}

function refuseOver(size: number, limit: number, what: string): void {
  if (size > limit)
    throw new Problem("too_large", `The demo takes ${limit} ${what}, and this has ${size}. The API takes more.`);
}
