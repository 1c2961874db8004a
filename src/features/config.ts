import { z } from "zod";
import { hashOf } from "../core/hash.ts";
import { Problem } from "../core/problem.ts";
import type { Budget } from "../core/runs/run.ts";
import { advise, validate } from "../core/validate.ts";
import { fitProfile, guessProfile, type ProfileName, profileNames } from "../llm/profiles.ts";
import { isPriced } from "../llm/spend.ts";

const positive = z.coerce.number().positive();
const perMillion = z.coerce.number().min(0).optional();

function jsonSetting<T>(schema: z.ZodType<T>): z.ZodType<T> {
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

const modelSchema = z.strictObject({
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
  binding?: Pick<Fetcher, "fetch">;
}

const demoSchema = z.object({
  daily_calls: positive.int().optional(),
  daily_tokens: positive.int().optional(),
  daily_cost: positive.optional(),
  visitor_turns_per_hour: positive.int().default(20),
});

/** What visitors to the demo may spend. */
export interface DemoAllowance {
  daily: Budget;
  turnsPerHour: number;
}

export interface Config {
  judges: Map<string, Model>;
  generator?: Model;
  /** Absent while the demo is closed to visitors. */
  demo?: DemoAllowance;
}

export const embeddedName = "embedded";
export const embeddedNotice =
  "The embedded judge is a small model for trying Rubricate, not for training. Set JUDGE_BASE_URL and JUDGE_MODEL to use your own.";

/** The names of the settings, for the local runtime to pass on from the environment. */
export const settingNames = [
  ...["JUDGE", "GENERATOR"].flatMap((role) => Object.keys(modelSchema.shape).map((key) => settingName(role, key))),
  ...Object.keys(demoSchema.shape).map((key) => settingName("DEMO", key)),
  "JUDGES",
  "LOG_REQUESTS",
  "RUBRICATE_ADMIN_KEY",
];

function settingName(role: string, key: string): string {
  return `${role}_${key.toUpperCase()}`;
}

const configs = new WeakMap<object, Config>();

export function configOf(env: object): Config {
  const config = configs.get(env) ?? readConfig(env as Record<string, unknown>);
  configs.set(env, config);
  return config;
}

function readConfig(env: Record<string, unknown>): Config {
  const judges = new Map<string, Model>();
  const named = jsonSetting(z.record(z.string(), modelSchema)).default({});
  for (const [name, given] of Object.entries(validate(named, env.JUDGES || undefined, "not_configured", ["JUDGES"]))) {
    if (name === "default" || name === embeddedName) {
      throw new Problem("not_configured", `JUDGES: the name "${name}" is taken. Choose another.`);
    }
    judges.set(name, completeModel(name, given));
  }
  if (env.EMBEDDED_JUDGE) {
    const given = { base_url: "http://embedded/v1", model: env.EMBEDDED_MODEL, concurrency: 1, timeout_s: 1800 };
    const model = completeModel(embeddedName, modelSchema.parse({ ...given, profile: "embedded" }));
    judges.set(embeddedName, { ...model, binding: env.EMBEDDED_JUDGE as Fetcher });
  }

  const ofJudge = settingsOf("JUDGE", env);
  const judge = ofJudge.base_url || ofJudge.model ? readModel("JUDGE", "default", ofJudge) : judges.get(embeddedName);
  if (judge) judges.set("default", judge);

  const ofGenerator = settingsOf("GENERATOR", env);
  // The judge's key and options belong to its own server and go to no other.
  const sameServer = !ofGenerator.base_url || ofGenerator.base_url === ofJudge.base_url;
  const inherited = sameServer ? ofJudge : { model: ofJudge.model };
  const generator =
    ofGenerator.base_url || ofGenerator.model || ofJudge.base_url
      ? readModel("GENERATOR", "generator", { ...inherited, ...ofGenerator })
      : judge;
  return { judges, generator, demo: readDemo(env, [judge, generator]) };
}

function readDemo(env: Record<string, unknown>, models: (Model | undefined)[]): DemoAllowance | undefined {
  const given = readFields("DEMO", demoSchema, settingsOf("DEMO", env, demoSchema));
  const daily = { calls: given.daily_calls, tokens: given.daily_tokens, cost: given.daily_cost };
  if (daily.cost !== undefined && !models.every((model) => model && isPriced(model))) {
    const advice = "Set JUDGE_PRICE_INPUT and JUDGE_PRICE_OUTPUT, or use DEMO_DAILY_CALLS.";
    throw new Problem("not_configured", `DEMO_DAILY_COST: needs prices for the judge and the generator. ${advice}`);
  }
  return Object.values(daily).some(Boolean) ? { daily, turnsPerHour: given.visitor_turns_per_hour } : undefined;
}

function settingsOf(
  role: string,
  env: Record<string, unknown>,
  { shape }: z.ZodObject = modelSchema,
): Record<string, unknown> {
  const entries = Object.keys(shape).map((key) => [key, env[settingName(role, key)]]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined && value !== ""));
}

function readModel(role: string, name: string, settings: Record<string, unknown>): Model {
  return completeModel(name, readFields(role, modelSchema, settings));
}

/** One at a time, so that an error names the setting. */
function readFields<Schema extends z.ZodObject>(
  role: string,
  { shape }: Schema,
  settings: Record<string, unknown>,
): z.infer<Schema> {
  const fields = Object.entries(shape).map(([key, schema]) => [
    key,
    validate<unknown>(schema, settings[key], "not_configured", [settingName(role, key)]),
  ]);
  return Object.fromEntries(fields);
}

function completeModel(name: string, given: ModelAsGiven): Model {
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

export function judgeNamed(env: object, name = "default"): Model {
  const { judges } = configOf(env);
  const judge = judges.get(name);
  if (judge) return judge;
  if (name === "default") throw new Problem("not_configured", "No judge is set. Set JUDGE_BASE_URL and JUDGE_MODEL.");
  throw new Problem("invalid_request", `No judge has that name. ${advise(name, [...judges.keys()])}`, ["judge"]);
}

export function generatorOf(env: object): Model {
  return configOf(env).generator ?? judgeNamed(env);
}
