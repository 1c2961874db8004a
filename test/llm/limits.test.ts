import { describe, expect, it } from "vitest";
import { configOf } from "../../src/features/config.ts";
import { ask } from "../../src/llm/ask.ts";
import { refuseGuessedContext } from "../../src/llm/context.ts";
import { judgeNamed } from "../../src/llm/models.ts";
import { droppedParameters } from "../../src/llm/profiles.ts";
import { judge, score } from "../support/engine.ts";
import { completion, failure } from "../support/scripted-judge.ts";

/** Each is new, and so remembers nothing. */
const modelWith = (settings = {}) =>
  judgeNamed(
    configOf({ JUDGE_BASE_URL: "http://judge.test/v1", JUDGE_MODEL: "m", JUDGE_RETRY_DELAY_MS: "1", ...settings }),
  );

function askOf(model, content = "Hello", settle = () => {}) {
  const line = { model, takeSlot: async () => ({ started() {}, release() {} }), reserve: async () => settle };
  const messages = () => ["system", "user"].map((role) => ({ role, content: role === "user" ? content : "" }));
  const read = () => ({ value: "read" });
  return ask(line, { queueEntry: { bytes: 1 }, messages, schema: {}, replyTokens: 44, temperature: 0, read });
}

const caps = () => judge.calls.splice(0).map(({ body }) => body.max_tokens);
const thinksFor =
  (tokens) =>
  ({ body }) =>
    body.max_tokens < tokens ? completion("", { finish: "length" }) : undefined;
const overflow = "This model's maximum context length is 4096 tokens.";

describe("the output cap", () => {
  it("is remembered from one request to the next, and verdicts are still reused", async () => {
    judge.script = thinksFor(2000);
    for (const response of ["ant", "bee", "ant"]) {
      const group = { prompt: "Think long.", rubric: ["Says [[ant]]."], responses: [response] };
      expect((await score(group, { judge: "thoughtful" })).rewards).toEqual([Number(response === "ant")]);
    }
    expect(caps()).toEqual([1068, 4272, 4272]);
  });

  it("never passes 16 times the first, and is not shared with an equal judge", async () => {
    const model = modelWith();
    judge.script = thinksFor(9000);
    await askOf(model);
    judge.script = thinksFor(20_000);
    expect((await askOf(model)).failure.code).toBe("reply_truncated");
    expect(caps()).toEqual([1068, 4272, 17_088, 17_088]);
    await askOf(modelWith());
    expect(caps()[0]).toBe(1068);
  });

  it.each([overflow, "max_tokens is too large", "Odd input"])("goes back to the first after: %s", async (refusal) => {
    const model = modelWith();
    judge.script = thinksFor(2000);
    await askOf(model);
    judge.script = ({ body }) => (body.max_tokens > 2000 ? failure(400, refusal) : undefined);
    expect([(await askOf(model)).value, caps()]).toEqual(["read", [1068, 4272, 4272, 1068]]);
  });

  it("is counted as spent when OpenAI refuses for lack of more", async () => {
    const spent = [];
    judge.script = (_, count) =>
      count === 1 ? failure(400, "max_tokens or model output limit was reached") : undefined;
    await askOf(modelWith(), "Hello", ({ output }) => spent.push(output));
    expect([spent, caps()]).toEqual([
      [1068, 10],
      [1068, 4272],
    ]);
  });
});

it.each(["content", "reasoning"])(
  "drops a stream of endless whitespace in %s, and gives no more room",
  async (field) => {
    const event = (text) => Buffer.from(`data: ${JSON.stringify({ choices: [{ delta: { [field]: text } }] })}\n\n`);
    let dropped = 0;
    judge.script = () => {
      let sent = 0;
      const body = new ReadableStream({
        pull: (stream) => (sent < 1000 ? stream.enqueue(event(sent++ === 0 ? '{"1":' : " \n")) : stream.close()),
        cancel: () => void dropped++,
      });
      return new Response(body, { headers: { "content-type": "text/event-stream" } });
    };
    const { failure } = await askOf(modelWith());
    expect(failure).toEqual({ code: "reply_looping", message: expect.stringContaining("disable_any_whitespace") });
    expect(judge.calls[1].body.messages.at(-1).content).toContain("whitespace");
    expect([dropped, caps()]).toEqual([3, [1068, 1068, 1068]]);
  },
);

describe("OpenRouter's nested error", () => {
  const nested = (code, raw) => ({ error: { message: "Provider returned error", code, metadata: { raw } } });
  it.each([
    [400, nested(400, JSON.stringify({ error: { message: overflow } })), "response_too_long"],
    [400, nested(400, { error: { message: overflow } }), "response_too_long"],
    [200, nested(400, overflow), "response_too_long"],
    [400, nested(400, JSON.stringify({ message: "Odd input", input: overflow })), "judge_rejected"],
    [429, nested(429, "insufficient_quota"), "judge_rate_limited"],
  ])("in case %# is sorted rightly", async (status, body, code) => {
    judge.script = () => Response.json(body, { status });
    expect((await askOf(modelWith())).failure.code).toBe(code);
  });
});

it.each([413, 429])(
  "tries less room after a %i for one request over the plan, then blames the plan",
  async (status) => {
    const refusal = () => failure(status, "Request too large for model `m` on tokens per minute (TPM): Limit 6000");
    judge.script = ({ body }) => (body.max_tokens > 44 ? refusal() : undefined);
    expect([(await askOf(modelWith())).value, caps()]).toEqual(["read", [1068, 44]]);
    judge.script = refusal;
    const { code, message } = (await askOf(modelWith())).failure;
    expect([code, message, caps()]).toEqual(["judge_rejected", expect.stringContaining("plan"), [1068, 44]]);
  },
);

it("blames the length for a proxy's 413, and names the proxy", async () => {
  judge.script = () => new Response("<h1>413 Request Entity Too Large</h1>", { status: 413 });
  const { failure } = await askOf(modelWith());
  expect(failure).toEqual({ code: "response_too_long", message: expect.stringContaining("proxy") });
});

it("waits out a 404 in a later request, a bounded number of times", async () => {
  await score({ responses: ["ant"] });
  judge.script = (_, count) => (count < 5 ? failure(404, "Model not found") : undefined);
  expect((await score({ responses: ["ant"] })).rewards).toEqual([0.25]);
  judge.calls = [];
  judge.script = () => failure(404);
  expect([(await score({ responses: ["ant"] })).results[0].error.code, judge.calls.length]).toEqual(["judge_away", 10]);
});

it.each([
  ["x", overflow, overflow],
  ["text", overflow, overflow],
  ["context", overflow, "maximum [key] length"],
  ["sk-1234", `${overflow} Key: sk-1234.`, "Key: [key]."],
  ["a-long-secret", `${overflow} Beara-long-secret`, "Bear[key]"],
])("sorts an error before hiding the key %s", async (JUDGE_API_KEY, said, shown) => {
  judge.script = () => failure(400, said);
  const answered = await askOf(modelWith({ JUDGE_API_KEY }));
  expect(answered.failure).toEqual({ code: "response_too_long", message: expect.stringContaining(shown) });
});

it.each([
  [{ JUDGE_BASE_URL: "https://generativelanguage.googleapis.com/v1beta/openai" }, "gemini-3.1-pro-preview", undefined],
  [{ JUDGE_PROFILE: "gemini" }, "models/gemini-3-flash-preview", undefined],
  [{ JUDGE_PROFILE: "openrouter" }, "google/gemini-3.1-pro-preview", undefined],
  [{ JUDGE_PROFILE: "gemini" }, "gemini-2.5-pro", 0],
  [{ JUDGE_PROFILE: "gemini", JUDGE_EXTRA_BODY: '{"temperature":0.5}' }, "gemini-3-pro", 0.5],
])("with %o sends %s the temperature %s", async (settings, JUDGE_MODEL, temperature) => {
  const model = modelWith({ ...settings, JUDGE_MODEL });
  await askOf(model);
  expect(judge.calls[0].body.temperature).toBe(temperature);
  expect(droppedParameters(model.profile, 0)).toEqual(temperature === undefined ? ["temperature"] : []);
});

describe("Ollama's context", () => {
  const ollama = (JUDGE_CONTEXT_TOKENS) => modelWith({ JUDGE_PROFILE: "ollama", JUDGE_CONTEXT_TOKENS });

  it("blames a response only once it is set", async () => {
    const long = "word ".repeat(2600);
    const message = expect.stringContaining("JUDGE_CONTEXT_TOKENS");
    expect((await askOf(ollama(), long)).failure).toEqual({ code: "judge_rejected", message });
    expect((await askOf(ollama("4096"), long)).failure).toEqual({ code: "response_too_long", message });
    expect((await askOf(ollama("32768"), long)).value).toBe("read");
  });

  it("must be set for training", () => {
    expect(() => refuseGuessedContext(ollama())).toThrow("JUDGE_CONTEXT_TOKENS");
    for (const model of [ollama("4096"), modelWith()]) expect(() => refuseGuessedContext(model)).not.toThrow();
  });
});
