import { expect, it } from "vitest";
import { configOf } from "../../src/features/config.ts";
import * as models from "../../src/llm/models.ts";

const generatorOf = (env) => models.generatorOf(configOf(env));
const judgeNamed = (env) => models.judgeNamed(configOf(env));

const judge = { JUDGE_BASE_URL: "https://judge.test/v1", JUDGE_MODEL: "big", JUDGE_API_KEY: "secret" };

it("gives the judge's key to a generator on its server, and to no other", () => {
  expect(generatorOf({ ...judge, GENERATOR_MODEL: "small" })).toMatchObject({ model: "small", api_key: "secret" });
  expect(generatorOf({ ...judge, GENERATOR_BASE_URL: "https://other.test/v1" })).toMatchObject({
    model: "big",
    api_key: undefined,
  });
});

it("keeps a judge's identity through a new key or another spelling of its URL", () => {
  const identities = [
    judge,
    { ...judge, JUDGE_API_KEY: "new" },
    { ...judge, JUDGE_BASE_URL: "https://judge.test/v1/chat/completions/" },
  ];
  expect(new Set(identities.map((env) => judgeNamed(env).identity)).size).toBe(1);
  expect(judgeNamed({ ...judge, JUDGE_EXTRA_BODY: '{"top_k":1}' }).identity).not.toBe(judgeNamed(judge).identity);
});

it.each([
  [{ JUDGE_MODEL: "big" }, "JUDGE_BASE_URL"],
  [{ ...judge, JUDGE_BASE_URL: "localhost:8000" }, "JUDGE_BASE_URL: must be a URL"],
  [{ ...judge, JUDGE_CONCURRENCY: "many" }, "JUDGE_CONCURRENCY"],
  [{ ...judge, JUDGE_PROFILE: "olama" }, 'Did you mean "ollama"'],
  [{ JUDGES: '{"api_key": secret}' }, /^JUDGES: is not valid JSON\.$/],
])("names what is wrong with %j", (env, message) => expect(() => configOf(env)).toThrow(message));
