import { z } from "zod";
import { Problem } from "../core/problem.ts";
import type { RewardsReply } from "../core/rewards/reply.ts";
import { rewardsRequest } from "../core/rewards/request.ts";
import { validate } from "../core/validate.ts";
import { completeModel, modelSchema, namedJudges } from "../llm/models.ts";
import { portsInMemory } from "./memory.ts";
import { scoreRequest } from "./score-request.ts";

export type { RewardsReply };
export { Problem };

const optionsSchema = z.strictObject({
  judge: modelSchema,
  judges: z.record(z.string(), modelSchema).default({}),
  generator: modelSchema.optional(),
});

export type ScorerOptions = z.input<typeof optionsSchema>;
export type RewardsRequest = z.input<typeof rewardsRequest>;

export interface LocalScorer {
  /** Takes and gives the bodies of `POST /v1/rewards`. Throws a Problem where that route answers with one. */
  rewards(request: RewardsRequest): Promise<RewardsReply>;
}

/** The service's engine in the caller's process. Verdicts, compilations and runs last as long as the scorer does. */
export function createScorer(options: ScorerOptions): LocalScorer {
  const { judge, judges, generator = judge } = validate(optionsSchema, options, "not_configured");
  const ports = portsInMemory({
    judges: namedJudges(judges).set("default", completeModel("default", judge)),
    generator: completeModel("generator", generator),
  });
  return {
    async rewards(request) {
      const { groups, ...settings } = validate(rewardsRequest, request, "invalid_request");
      return (await scoreRequest(ports, settings, groups, { keyId: "local", mayWrite: true })).reply;
    },
  };
}
