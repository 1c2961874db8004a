import { z } from "zod";
import { hashOf } from "../core/hash.ts";
import { Problem } from "../core/problem.ts";
import { advise } from "../core/validate.ts";
import type { ProfileName } from "./profiles.ts";
import { fitProfile, guessProfile, profileNames } from "./profiles.ts";

export const positive = z.coerce.number().positive();
const perMillion = z.coerce.number().min(0).optional();

export function jsonSetting<T>(schema: z.ZodType<T>): z.ZodType<T> {
  return z.preprocess((value, context) => {
    try {
      return typeof value === "string" ? JSON.parse(value) : value;
    } catch {
      // The parser's own message quotes the text, which may hold a key.
      context.addIssue("is not valid JSON.");
      return z.NEVER;
    }
  }, schema);
}

export const modelSchema = z.strictObject({
  base_url: z.url({ protocol: /^https?$/, error: "must be a URL such as https://api.openai.com/v1." }),
  model: z.string().trim().min(1),
  api_key: z.string().trim().optional(),
  profile: z.enum(profileNames).optional(),
  concurrency: positive.int().optional(),
  timeout_s: positive.default(120),
  retry_delay_ms: positive.default(250),
  max_tokens: positive.int().optional(),
  context_tokens: positive.int().optional(),
  extra_body: jsonSetting(z.record(z.string(), z.unknown())).optional(),
  price_input: perMillion,
  price_cached_input: perMillion,
  price_output: perMillion,
});
type ModelAsGiven = z.infer<typeof modelSchema>;

/** A judge or a generator. */
export interface Model extends ModelAsGiven {
  name: string;
  profile: ProfileName;
  /** Covers all that decides its replies, and not its key, limits or prices. */
  identity: string;
  /** Set for the embedded judge, which is reached through a binding. */
  binding?: { fetch(url: URL, init: RequestInit): Promise<Response> };
}

export const embeddedName = "embedded";
export const embeddedNotice =
  "The embedded judge is a small model for trying Rubricate, not for training. Set JUDGE_BASE_URL and JUDGE_MODEL to use your own.";

export interface Models {
  judges: Map<string, Model>;
  generator?: Model;
}

export function completeModel(name: string, given: ModelAsGiven): Model {
  const url = new URL(given.base_url);
  url.pathname = url.pathname.replace(/(\/chat\/completions)?\/*$/, "");
  const profile = fitProfile(given.profile ?? guessProfile(url, given.model), given.model, given.extra_body);
  return {
    ...given,
    name,
    base_url: url.href,
    profile,
    identity: hashOf([url.href, given.model, profile, given.extra_body]),
  };
}

export function judgeNamed({ judges }: Models, name = "default"): Model {
  const judge = judges.get(name);
  if (judge) return judge;
  if (name === "default") throw new Problem("not_configured", "No judge is set. Set JUDGE_BASE_URL and JUDGE_MODEL.");
  throw new Problem("invalid_request", `No judge has that name. ${advise(name, [...judges.keys()])}`, ["judge"]);
}

export function generatorOf(models: Models): Model {
  return models.generator ?? judgeNamed(models);
}

export function namedJudges(given: Record<string, ModelAsGiven>): Models["judges"] {
  const taken = ["default", embeddedName].find((name) => name in given);
  if (taken) throw new Problem("not_configured", `JUDGES: the name "${taken}" is taken. Choose another.`);
  return new Map(Object.entries(given).map(([name, each]) => [name, completeModel(name, each)]));
}
