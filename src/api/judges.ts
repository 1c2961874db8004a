import { z } from "zod";
import { configOf } from "../features/config.ts";
import { droppedParameters } from "../llm/profiles.ts";
import { route } from "./route.ts";

const judgeSchema = z.object({
  name: z.string(),
  model: z.string(),
  profile: z.string(),
  concurrency: z.int().optional().describe("The operator's cap. Without one the service finds the limit."),
  dropped_parameters: z.array(z.string()),
});

export const routes = {
  listJudges: route({
    method: "get",
    path: "/v1/judges",
    scope: "score",
    summary: "List the judges that a request can name",
    reply: z.object({ judges: z.array(judgeSchema) }),
    handle: async ({ env }) => ({
      judges: [...configOf(env).judges].map(([name, { model, profile, concurrency }]) => ({
        name,
        model,
        profile,
        concurrency,
        dropped_parameters: droppedParameters(profile, 0),
      })),
    }),
  }),
};
