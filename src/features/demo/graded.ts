import { makeRubric } from "../../core/rubric/rubric.ts";
import { toMessages } from "../../core/transcript/read-messages.ts";
import type { Answer } from "../../engine/group.ts";
import { readAnswers } from "../../engine/read-groups.ts";
import { demoSettings } from "./settings.ts";
import type { DemoState } from "./state.ts";

/** What the judge is shown of a typed answer. Passages point into this, which has no template tokens and may be an episode. */
export function asGraded(state: DemoState, typed: string): { text: string; isEpisode: boolean } {
  const { question, rubric } = state;
  const prompt = toMessages(question, "user");
  const task = { prompt, rubric: rubric && makeRubric(prompt, rubric), stored: false };
  const [{ text = "", transcript }] = readAnswers({ responses: [typed] }, task, demoSettings(state), []).answers as [
    Answer,
  ];
  return { text, isEpisode: transcript !== undefined };
}
