import { z } from "zod";
import { refuseHugeJson } from "../core/json-limits.ts";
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

/** The service's engine in the caller's process. It keeps its compilations and runs, and its latest verdicts. */
export function createScorer(options: ScorerOptions): LocalScorer {
  const { judge, judges, generator = judge } = validate(optionsSchema, options ?? {}, "not_configured");
  const ports = portsInMemory({
    judges: namedJudges(judges).set("default", completeModel("default", judge)),
    generator: completeModel("generator", generator),
  });
  return {
    async rewards(request) {
      const { groups, ...settings } = validate(rewardsRequest, asSent(request ?? {}), "invalid_request");
      const { reply } = await scoreRequest(ports, settings, groups, { keyId: "local", mayWrite: true });
      // The service's body has no undefined fields, and shares nothing with the store.
      return JSON.parse(JSON.stringify(reply));
    },
  };
}

/** What the service would read: a copy that the caller cannot change, with no undefined fields. */
function asSent(request: unknown): unknown {
  try {
    const text = JSON.stringify(request, (key, value) => {
      // It would be written as null, which means "use the default".
      if (typeof value === "number" && !Number.isFinite(value)) throw new Error(`"${key}" is ${value}.`);
      return value;
    });
    refuseHugeJson(text);
    return JSON.parse(text);
  } catch (error) {
    if (error instanceof Problem) throw error;
    throw new Problem("malformed_json", `The request cannot be written as JSON. ${(error as Error).message}`);
  }
}
