import { z } from "zod";
import { limits } from "../core/limits.ts";
import { rewardsReply } from "../core/rewards/reply.ts";
import { givenRubric, rewardsRequest, subjectFields } from "../core/rewards/request.ts";
import { scaffoldsFor, teacherContext } from "../core/scoring/scaffolds.ts";
import { bestResponses } from "../core/scoring/selection.ts";
import { messageSchema } from "../core/transcript/conversation.ts";
import { lengthOf } from "../core/transcript/policy-part.ts";
import { toMessages } from "../core/transcript/read-messages.ts";
import { readRubricTask } from "../engine/read-groups.ts";
import { scoreGroups } from "../features/rewards/score.ts";
import { storeIn } from "../store/engine-store.ts";
import { route } from "./route.ts";

const rubricFields = { prompt: subjectFields.prompt, rubric: givenRubric };
const messages = z.array(messageSchema);

export const routes = {
  scaffolds: route({
    method: "post",
    path: "/v1/scaffolds",
    scope: "read",
    summary: "Build RuscaRL prompts for one group, at one point in training",
    body: z.strictObject({
      ...rubricFields,
      group_size: z.int().min(1).max(limits.responsesPerGroup),
      progress: z.number().min(0).max(1).describe("(step − 1) / (total steps − 1), counting steps from 1."),
      midpoint: z.number().min(0).max(1).default(0.2).describe("The progress at which scaffolds are half gone."),
      steepness: z.number().positive().default(125),
      seed: z.int().default(0),
    }),
    reply: z.object({ scaffolds: z.array(z.object({ share: z.number(), criteria: z.array(z.int()), messages })) }),
    async handle({ db, body }) {
      const { rubric, prompt } = await readRubricTask(storeIn(db), body);
      return { scaffolds: scaffoldsFor({ ...rubric, prompt }, body) };
    },
  }),

  teacherContext: route({
    method: "post",
    path: "/v1/teacher-context",
    scope: "read",
    summary: "Build the teacher's prompt for rubric-guided self-distillation",
    body: z.strictObject(rubricFields),
    reply: z.object({ teacher: messages, student: messages }),
    async handle({ db, body }) {
      const { rubric, prompt } = await readRubricTask(storeIn(db), body);
      return { teacher: teacherContext({ ...rubric, prompt }), student: prompt };
    },
  }),

  select: route({
    method: "post",
    path: "/v1/select",
    scope: "score",
    summary: "Score groups and pick their best responses, for supervised training",
    body: rewardsRequest.omit({ on_failure: true, group_size: true }).extend({
      keep: z.int().min(1).default(1).describe("The most to pick from a group."),
      min_reward: z.number().default(0).describe("Picks nothing below this."),
    }),
    reply: rewardsReply.extend({
      selected: z.array(z.array(z.int())).describe("For each group, positions, best first."),
    }),
    async handle({ env, keyId, body: { groups, keep, min_reward, ...settings } }) {
      const reply = await scoreGroups(env, { ...settings, on_failure: "null" }, groups, { keyId });
      const selected = reply.groups.map(({ rewards, results }, group) => {
        const candidates = (groups[group]?.responses ?? []).map((response, index) => ({
          reward: "empty" in (results[index] ?? {}) ? null : (rewards[index] ?? null),
          length: lengthOf(toMessages(response, "assistant")),
        }));
        return bestResponses(candidates, keep, min_reward);
      });
      return { ...reply, selected };
    },
  }),
};
