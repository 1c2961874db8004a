const quick = { base_url: "http://judge.test/v1", retry_delay_ms: 1 };
const profiles = ["openai", "openai-reasoning", "ollama", "deepseek", "openrouter", "ark", "anthropic", "workers-ai"];

/** No request leaves the test: setup.ts hands every fetch to the scripted judge. */
export const settings = {
  RUBRICATE_ADMIN_KEY: "admin-key",
  JUDGE_BASE_URL: quick.base_url,
  JUDGE_MODEL: "scripted",
  JUDGE_API_KEY: "judge-secret",
  JUDGE_CONCURRENCY: "64",
  JUDGE_RETRY_DELAY_MS: "1",
  JUDGE_PRICE_INPUT: "1",
  JUDGE_PRICE_OUTPUT: "4",
  JUDGES: JSON.stringify({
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
  }),
};
