import { z } from "zod";
import { Problem } from "../core/problem.ts";
import type { Budget } from "../core/runs/run.ts";
import { validate } from "../core/validate.ts";
import type { Model, Models } from "../llm/models.ts";
import { completeModel, embeddedName, jsonSetting, modelSchema, namedJudges, positive } from "../llm/models.ts";
import { isPriced } from "../llm/spend.ts";

const demoSchema = z.object({
  daily_calls: positive.int().optional(),
  daily_tokens: positive.int().optional(),
  daily_cost: positive.optional(),
  visitor_turns_per_hour: positive.int().default(20),
});

/** What visitors to the demo may spend. */
interface DemoAllowance {
  daily: Budget;
  turnsPerHour: number;
}

export interface Config extends Models {
  /** Absent while the demo is closed to visitors. */
  demo?: DemoAllowance;
}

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
  const named = jsonSetting(z.record(z.string(), modelSchema)).default({});
  const judges = namedJudges(validate(named, env.JUDGES || undefined, "not_configured", ["JUDGES"]));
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
