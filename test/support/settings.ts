const quick = { base_url: "http://judge.test/v1", retry_delay_ms: 1 };
const profiles = ["openai", "openai-reasoning", "ollama", "deepseek", "openrouter", "ark", "anthropic", "workers-ai"];

const judge = {
  ...quick,
  model: "scripted",
  api_key: "judge-secret",
  concurrency: 64,
  price_input: 1,
  price_output: 4,
};
const judges = {
  narrow: { ...quick, model: "narrow", concurrency: 16 },
  serial: { ...quick, model: "serial", concurrency: 1 },
  ...Object.fromEntries(["stalling", "caching"].map((model) => [model, { ...quick, model }])),
  // What a judge has shown is remembered, so these are each one test's own.
  ...Object.fromEntries(["recovering", "thoughtful"].map((model) => [model, { ...quick, model }])),
  unheard: { ...quick, model: "unheard", api_key: "judge-secret" },
  cold: { ...quick, model: "cold", extra_body: { temperature: null } },
  metered: { ...quick, model: "metered", concurrency: 1 },
  hasty: { ...quick, model: "hasty", timeout_s: 0.05 },
  throttled: { ...quick, model: "throttled", retry_delay_ms: 5 },
  ...Object.fromEntries(profiles.map((profile) => [profile, { ...quick, model: profile, profile }])),
};

/** For `createScorer`. No request leaves the test: script-fetch.ts hands every fetch to the scripted judge. */
export const models = { judge, judges };

/** The same, for the service. */
export const settings = {
  RUBRICATE_ADMIN_KEY: "admin-key",
  ...Object.fromEntries(Object.entries(judge).map(([key, value]) => [`JUDGE_${key.toUpperCase()}`, String(value)])),
  JUDGES: JSON.stringify(judges),
};
