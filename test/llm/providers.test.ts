import { expect, it } from "vitest";
import { guessProfile } from "../../src/llm/profiles.ts";
import { judge, score } from "../support/engine.ts";
import { failure, plantedReply } from "../support/scripted-judge.ts";

it.each([
  ["api.anthropic.com", "claude-3-5-haiku-latest", "anthropic"],
  ["api.anthropic.com", "claude-sonnet-4-20250514", "anthropic"],
  ["api.anthropic.com", "claude-opus-4-6", "anthropic"],
  ["api.anthropic.com", "claude-opus-4-7", "anthropic-reasoning"],
  ["api.anthropic.com", "claude-sonnet-5", "anthropic-reasoning"],
  ["ours.services.ai.azure.com", "gpt-4.1", "azure"],
  ["ours.openai.azure.com", "o3", "azure-reasoning"],
])("takes %s and %s for %s", (host, model, profile) => {
  expect(guessProfile(new URL(`https://${host}/v1`), model)).toBe(profile);
});

it("leaves out a parameter that the extra body sets to null", async () => {
  await score({ responses: ["ant"] }, { judge: "cold" });
  expect(judge.calls[0].body).not.toHaveProperty("temperature");
});

it.each([
  [9, "json_schema"],
  [10, "json_object"],
])("asks OpenAI about %i scales of 101 levels in the mode %s", async (length, type) => {
  const rubric = Array.from({ length }, (_, index) => ({ text: `Point ${index}`, scale: { min: 0, max: 100 } }));
  expect((await score({ rubric, responses: ["level=50"] }, { judge: "openai" })).rewards).toEqual([0.5]);
  expect(judge.calls[0].body.response_format.type).toBe(type);
});

it("counts thinking that shows only in the total", async () => {
  const usage = { prompt_tokens: 20, completion_tokens: 424, total_tokens: 1016 };
  judge.script = (call) => Response.json({ choices: [{ message: { content: plantedReply(call) } }], usage });
  expect((await score({ responses: ["ant"] })).body.usage.output_tokens).toBe(996);
});

it("asks for less room when vLLM counts the output against the context", async () => {
  const refusal = "This model's maximum context length is 1200 tokens. However, you requested 1104 output tokens";
  judge.script = ({ body }) => (body.max_tokens > 1000 ? failure(400, refusal) : undefined);
  expect((await score({ responses: ["ant"] })).rewards).toEqual([0.25]);
});
