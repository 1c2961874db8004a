import type { z } from "zod";
import { limits } from "../core/limits.ts";
import { type Path, Problem } from "../core/problem.ts";
import type { groupSchema, RewardSettings } from "../core/rewards/request.ts";
import type { Domain } from "../core/rubric/domains.ts";
import { isTooLight, tooLight } from "../core/rubric/read-criterion.ts";
import { readRubric, readStoredId, storedIdIn } from "../core/rubric/read-rubric.ts";
import { makeCompilation, makeRubric, type Rubric } from "../core/rubric/rubric.ts";
import { gradedOf } from "../core/transcript/answer.ts";
import { type Message, textOf } from "../core/transcript/conversation.ts";
import type { Graded } from "../core/transcript/policy-part.ts";
import { isPolicy, lengthOf, turnsOfOthers } from "../core/transcript/policy-part.ts";
import type { Thinking, ThinkingCounts } from "../core/transcript/policy-thinking.ts";
import { opensThinking } from "../core/transcript/policy-thinking.ts";
import type { ChatText } from "../core/transcript/read-messages.ts";
import { readPrompt, toMessages } from "../core/transcript/read-messages.ts";
import { show } from "../core/transcript/show.ts";
import type { Answer, Group, Task } from "./group.ts";
import { answerOf } from "./group.ts";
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
  { prompt, rubric }: Task,
  settings: Pick<RewardSettings, "thinking" | "length_penalty" | "on_failure"> & { domain?: Domain },
  at: Path,
): Pick<Group, "answers" | "lengths"> & { counts: ThinkingCounts } {
  const shown = given.opensThinking ?? opensThinking(textOf(prompt.at(-1)));
  const said: Thinking | undefined = shown && settings.thinking !== "none" ? "prefilled" : settings.thinking;
  // Where there are tools, the judge must be told that a response of words alone called none.
  const hasTools =
    settings.domain === "agent" ||
    prompt.some(({ tool_calls }) => tool_calls) ||
    rubric?.criteria.some(({ rule }) => rule?.type === "tool_call");
  const read = given.responses.map((response, index) =>
    gradedOf(readResponse(response, [...at, "responses", index]), prompt, said ?? "auto"),
  );
  const answers = read.map(({ graded }, index) => {
    const isWrapped = hasTools && typeof graded === "string" && graded !== "";
    const whole = isWrapped ? [{ role: "assistant", content: graded }] : graded;
    return toAnswer(whole, settings.on_failure === "fill", [...at, "responses", index]);
  });
  const countable = settings.length_penalty?.unit === "characters";
  return {
    answers,
    lengths: given.lengths ?? (countable ? read.map(({ graded }) => lengthOf(graded)) : undefined),
    counts: said
      ? { responses: 0, loneClosingTags: 0 }
      : { responses: read.length, loneClosingTags: read.filter((each) => each.hasLoneClosingTag).length },
  };
}

/** A caller hears of an answer past the limit. A policy in training must not be able to stop its run with one. */
export function toAnswer(graded: Graded, isTraining: boolean, at: Path): Answer {
  const answer = answerOf(graded);
  if (answer.text.length <= limits.responseCharacters) return answer;
  const message = `A response may hold ${limits.responseCharacters} characters.`;
  if (!isTraining) throw new Problem("too_large", message, at);
  const isPolicys = show(turnsOfOthers(answer.transcript ?? [])).length <= limits.responseCharacters;
  return { id: answer.id, failure: { code: isPolicys ? "response_too_long" : "judge_rejected", message } };
}

function readResponse(response: ChatText, at: Path): Message[] {
  const messages = toMessages(response, "assistant", at);
  if (messages.length === 0 || messages.some(isPolicy)) return messages;
  throw new Problem("invalid_request", 'A response given as messages needs one with the role "assistant".', at);
}

export function checkLengths(lengths: unknown[] | null | undefined, count: number, needed: boolean, at: Path): void {
  if (lengths ? lengths.length === count : !needed) return;
  const advice = `\`length_penalty\` needs \`lengths\`: one number for each of the group's ${count} responses.`;
  throw new Problem("invalid_request", advice, [...at, "lengths"]);
}
