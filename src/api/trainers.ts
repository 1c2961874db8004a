import { stringify } from "lossless-json";
import { z } from "zod";
import { limits } from "../core/limits.ts";
import { deadlineSchema, rewardSettings } from "../core/rewards/request.ts";
import { chatText } from "../core/transcript/read-messages.ts";
import { responseIn } from "../core/transcript/templated-prompt.ts";
import { logsSchema, type RolloutReward, scoreRollouts } from "../features/rewards/rollout.ts";
import { route } from "./route.ts";

/** `deadline_s` is under the trainer's own timeout, so that it hears from us and retries. */
function optionsWithin(seconds: number) {
  return rewardSettings.omit({ also: true, float32: true }).extend({
    on_failure: z.enum(["fill", "error"]).default("fill").describe("This trainer cannot take a null reward."),
    deadline_s: deadlineSchema.default(seconds),
  });
}

/** JSON.stringify writes 1.0 as 1, and a batch of Python ints becomes an integer tensor that has no std(). */
function withFloats(reply: unknown): string {
  const wholeNumbers = { test: Number.isInteger, stringify: (value: unknown) => `${value}.0` };
  return stringify(reply, null, undefined, [wholeNumbers]) ?? "";
}

const label = z.unknown().describe('A rubric in any form that `/v1/rewards` takes, or `{"prompt": …, "rubric": …}`.');
const numbers = z.array(z.number());

export const routes = {
  openrlhf: route({
    method: "post",
    path: "/v1/trainers/openrlhf",
    scope: "score",
    summary: "Be OpenRLHF's remote reward URL",
    query: optionsWithin(170),
    body: z
      .object({
        query: z.array(z.string()).max(limits.groups),
        prompts: z.array(z.string()),
        labels: z.array(label).nullish(),
      })
      .refine(
        ({ query, prompts, labels }) => prompts.length === query.length && (labels ?? query).length === query.length,
        {
          error: "`query`, `prompts` and `labels` must be equally long.",
        },
      ),
    reply: z.object({ rewards: numbers, scores: numbers, extra_logs: z.partialRecord(logsSchema.keyof(), numbers) }),
    serialize: withFloats,
    async handle({ env, keyId, query, body }) {
      const rollouts = body.prompts.map((prompt, index) => ({
        prompt,
        response: responseIn(body.query[index] as string, prompt, ["query", index]),
        label: body.labels?.[index],
        promptAt: ["prompts", index],
        labelAt: ["labels", index],
      }));
      const scored = await scoreRollouts(env, query, rollouts, keyId);
      const column = (name: keyof RolloutReward) => scored.flatMap((each) => each[name] ?? []);
      const names = logsSchema.keyof().options.filter((name) => column(name).length > 0 || !name.startsWith("reward_"));
      const extra_logs = Object.fromEntries(names.map((name) => [name, column(name)]));
      return { rewards: column("reward"), scores: column("reward"), extra_logs };
    },
  }),

  slime: route({
    method: "post",
    path: "/v1/trainers/slime",
    scope: "score",
    summary: "Be slime's remote reward model",
    query: optionsWithin(100).extend({
      reply: z.enum(["number", "object"]).default("number").describe("`object` needs slime's `--reward-key reward`."),
    }),
    body: z.object({
      prompt: chatText,
      response: chatText,
      label: label.optional(),
      length: z.number().min(0).nullish().describe("The policy's tokens, for `length_penalty`."),
    }),
    reply: z.union([z.number(), logsSchema.extend({ reward: z.number() })]),
    serialize: withFloats,
    async handle({ env, keyId, query: { reply, ...options }, body }) {
      const rollout = { ...body, label: body.label, promptAt: ["prompt"], labelAt: ["label"] };
      const [scored] = (await scoreRollouts(env, options, [rollout], keyId)) as [RolloutReward];
      return reply === "object" ? scored : scored.reward;
    },
  }),
};
