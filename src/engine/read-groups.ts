import type { z } from "zod";
import { limits } from "../core/limits.ts";
import { type Path, Problem } from "../core/problem.ts";
import type { groupSchema, RewardSettings } from "../core/rewards/request.ts";
import { isTooLight, tooLight } from "../core/rubric/read-criterion.ts";
import { readRubric, readStoredId, storedIdIn } from "../core/rubric/read-rubric.ts";
import { makeCompilation, makeRubric, type Rubric } from "../core/rubric/rubric.ts";
import {
  answerOf,
  countCharacters,
  hasLoneClosingTag,
  opensThinking,
  policyTurns,
  type Thinking,
  type ThinkingCounts,
} from "../core/transcript/answer.ts";
import { type ChatText, type Message, readPrompt, toMessages } from "../core/transcript/conversation.ts";
import type { Answer, Group, Task } from "./group.ts";
import { responseIdOf } from "./group.ts";
import type { Store } from "./ports.ts";

export interface GivenTask {
  prompt?: ChatText | null;
  rubric?: unknown;
  /** Used only if neither the caller nor the rubric has a prompt. */
  recoverPrompt?(): ChatText;
}

/** Fetches every stored rubric that these name, in one trip, and gives the function that reads each of them. */
export async function taskReader(store: Store, given: GivenTask[]): Promise<(task: GivenTask, at: Path) => Task> {
  const stored = await store.findRubrics([...new Set(given.flatMap(({ rubric }) => storedIdIn(rubric) ?? []))]);
  return (task, at) => {
    const named = readStoredId(task.rubric, [...at, "rubric"]);
    if (!named) return inlineTask(task, at);
    const record = stored.get(named.id);
    if (!record)
      throw new Problem("not_found", `${named.id} is not stored here. Send the rubric itself.`, [...at, "rubric"]);
    const { rubric, compilation } = record;
    const light = rubric.criteria.find(isTooLight);
    if (light) throw tooLight(light, [...at, "rubric"]);
    return { prompt: promptOf(task, named.prompt ?? rubric.prompt, at), rubric, compilation, stored: true };
  };
}

function promptOf(task: GivenTask, own: ChatText | undefined, at: Path): Message[] {
  const text = task.prompt ?? (Array.isArray(own) && own.length === 0 ? undefined : own) ?? task.recoverPrompt?.();
  if (text !== undefined) return readPrompt(text, [...at, "prompt"]);
  throw new Problem("invalid_request", "The prompt is missing. Give the question that was answered.", [
    ...at,
    "prompt",
  ]);
}

/** For routes that make no sense without a rubric. */
export async function readRubricTask(store: Store, given: GivenTask): Promise<Task & { rubric: Rubric }> {
  const { rubric, ...task } = (await taskReader(store, [given]))(given, []);
  if (!rubric) throw new Problem("invalid_request", "rubric: is required.", ["rubric"]);
  return { ...task, rubric };
}

function inlineTask(task: GivenTask, at: Path): Task {
  const given =
    task.rubric === undefined || task.rubric === null ? undefined : readRubric(task.rubric, [...at, "rubric"]);
  const prompt = promptOf(task, given?.prompt, at);
  if (!given) return { prompt, stored: true };
  const rubric = makeRubric(prompt, given);
  return { prompt, rubric, compilation: given.dimensions && makeCompilation(rubric, given.dimensions), stored: false };
}

/** A group as a caller sends it. Trainer routes add what the templated prompt showed. */
export type GivenGroup = z.infer<typeof groupSchema> & Pick<GivenTask, "recoverPrompt"> & { opensThinking?: boolean };

export function readAnswers(
  given: GivenGroup,
  { prompt }: Task,
  settings: Pick<RewardSettings, "thinking" | "length_penalty" | "on_failure">,
  at: Path,
): Pick<Group, "answers" | "lengths"> & { counts: ThinkingCounts } {
  const turns = given.responses.map((response, index) => readTurns(response, prompt, [...at, "responses", index]));
  const shown = given.opensThinking ?? opensThinking(prompt.at(-1)?.content ?? "");
  const said: Thinking | undefined = shown && settings.thinking !== "none" ? "prefilled" : settings.thinking;
  const texts = turns.map((each) => answerOf(each, said ?? "auto"));
  const countable = settings.length_penalty?.unit === "characters";
  return {
    answers: texts.map((text, index) => toAnswer(text, settings.on_failure === "fill", [...at, "responses", index])),
    lengths: given.lengths ?? (countable ? texts.map(countCharacters) : undefined),
    counts: said
      ? { responses: 0, loneClosingTags: 0 }
      : { responses: turns.length, loneClosingTags: turns.filter(hasLoneClosingTag).length },
  };
}

/** A caller hears of an answer past the limit. A policy in training must not be able to stop its run with one. */
export function toAnswer(text: string, isTraining: boolean, at: Path): Answer {
  if (text.length <= limits.responseCharacters) return { id: responseIdOf(text), text };
  const message = `A response may hold ${limits.responseCharacters} characters.`;
  if (!isTraining) throw new Problem("too_large", message, at);
  return { id: responseIdOf(text), failure: { code: "response_too_long", message } };
}

function readTurns(response: ChatText, prompt: Message[], at: Path): string[] {
  const messages = toMessages(response, "assistant");
  if (messages.length > 0 && !messages.some(({ role }) => role === "assistant")) {
    throw new Problem("invalid_request", 'A response given as messages needs one with the role "assistant".', at);
  }
  return policyTurns(messages, prompt);
}

export function checkLengths(lengths: unknown[] | null | undefined, count: number, needed: boolean, at: Path): void {
  if (lengths ? lengths.length === count : !needed) return;
  const advice = `\`length_penalty\` needs \`lengths\`: one number for each of the group's ${count} responses.`;
  throw new Problem("invalid_request", advice, [...at, "lengths"]);
}
