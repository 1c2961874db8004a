import { describe, expect, it } from "vitest";
import { criteriaOf, judge, score } from "../support/engine.ts";
import { completion, events, failure } from "../support/scripted-judge.ts";

const group = { rubric: criteriaOf({ dose: 5, aspirin: -5 }), responses: ["dose"] };
const verdicts = '{"1":true,"2":false}';
const partial = { choices: [{ delta: { content: verdicts } }] };

const outOfOutput = "Could not finish the message because max_tokens or model output limit was reached.";

const faults = [
  ["500", () => failure(500), "judge_error", 5],
  ["llama.cpp's full cache", () => failure(500, "Context size has been exceeded."), "judge_error", 5],
  ["408", () => failure(408), "judge_error", 5],
  ["429", () => failure(429, "Slow down", { "retry-after-ms": "2" }), "judge_rate_limited", 12],
  ["402 with Retry-After", () => failure(402, "In flight", { "retry-after": "0.002" }), "judge_rate_limited", 12],
  ["a lost connection", () => Promise.reject(new Error("Network connection lost.")), "judge_unreachable", 5],
  ["200 with an error body", () => Response.json({ error: { code: 502, message: "Upstream" } }), "judge_error", 5],
  ["an error in mid-stream", () => events([partial, { error: { message: "Upstream" } }, "[DONE]"]), "judge_error", 5],
  ["a stream that stops", () => events([partial]), "judge_error", 5],
  ["a web page", () => new Response("<html>"), "judge_error", 5],
  ["prose", () => "Both criteria are met.", "reply_unreadable", 3],
  ["one verdict of two", () => '{"1":true,"2":"unsure"}', "reply_unreadable", 3],
  ["an empty object", () => "{}", "reply_unreadable", 3],
  ["null content", () => completion(null, { stream: false }), "reply_unreadable", 3],
  ["a reply cut at the limit", () => completion(verdicts, { finish: "length" }), "reply_truncated", 3],
  ["OpenAI's 400 for spent output", () => failure(400, outOfOutput), "reply_truncated", 3],
  ["whitespace up to the limit", () => completion('{"1":'.padEnd(99), { finish: "length" }), "reply_looping", 3],
];

describe.each(faults)("%s", (_, fault, code, calls) => {
  it(`is tried ${calls} times, then unscored`, async () => {
    judge.script = fault;
    const { rewards, results, body } = await score(group, {
      judge: code === "judge_rate_limited" ? "serial" : undefined,
    });
    expect(rewards).toEqual([null]);
    expect(results[0].error.code).toBe(code);
    expect([judge.calls.length, body.usage.judge_calls]).toEqual([calls, calls]);
  });

  it("is recovered from", async () => {
    judge.script = (_, count) => (count === 1 ? fault() : undefined);
    expect((await score(group, { judge: code === "reply_truncated" ? "recovering" : "serial" })).rewards).toEqual([1]);
  });
});

it.each([
  [() => failure(400, "This model's maximum context length is 4096 tokens"), "response_too_long"],
  [() => failure(400, "the request exceeds the available context size"), "response_too_long"],
  [() => failure(403, "Your input was flagged by moderation"), "response_filtered"],
  [() => completion("", { finish: "content_filter" }), "response_filtered"],
  [() => completion("", { finish: "content_filter: PROHIBITED_CONTENT" }), "response_filtered"],
  [() => Response.json({ choices: [{ message: { content: null, refusal: "No." } }] }), "response_filtered"],
  [
    () => Response.json({ error: { message: "Needs moderation", input: "insufficient_quota" } }, { status: 403 }),
    "response_filtered",
  ],
  [() => failure(400, "Odd input"), "judge_rejected"],
  [() => failure(500, "Give up", { "x-should-retry": "false" }), "judge_error"],
])("does not ask again after fault %#", async (fault, code) => {
  const isOurs = ({ answer }) => group.responses.includes(answer);
  judge.script = (call) => (isOurs(call) ? fault() : undefined);
  expect((await score(group)).results[0].error.code).toBe(code);
  expect(judge.calls.filter(isOurs)).toHaveLength(1);
});

it.each([
  [() => failure(401, "Incorrect key judge-secret"), 502, "judge_auth_failed"],
  [
    () => Response.json([{ error: { code: 400, message: "API key not valid." } }], { status: 400 }),
    502,
    "judge_auth_failed",
  ],
  [() => failure(404, "No such thing for judge-secret"), 502, "judge_not_found"],
  [() => failure(400, "Model Not Exist"), 502, "judge_not_found"],
  [() => Response.redirect("http://other.test/", 307), 502, "judge_not_found"],
  [() => failure(422, "response_format json_schema is unavailable"), 502, "judge_incompatible"],
  [() => failure(401, "Context length limit for today"), 502, "judge_auth_failed"],
  [() => failure(403, "Your account has been flagged"), 502, "judge_auth_failed"],
  [() => failure(402, "Pay"), 503, "judge_quota_spent"],
  [() => failure(400, "You have reached your specified workspace API usage limits"), 503, "judge_quota_spent"],
  [() => Response.json({ error: { code: "AccountOverdueError" } }, { status: 403 }), 503, "judge_quota_spent"],
  [() => failure(429, "You have used up your daily free allocation"), 503, "judge_quota_spent"],
  [() => failure(400, "No such model"), 502, "judge_not_found"],
  [() => failure(404, "No endpoints found that can handle the requested parameters"), 502, "judge_incompatible"],
  [() => Response.json({ error: { code: "insufficient_quota" } }, { status: 429 }), 503, "judge_quota_spent"],
])("fails the request at once for whole-judge fault %#", async (fault, status, code) => {
  judge.script = fault;
  const { body, text } = await score(group, { judge: code === "judge_not_found" ? "unheard" : undefined });
  expect(body).toMatchObject({ status, code, retryable: false });
  expect(text).not.toContain("judge-secret");
  expect(judge.calls).toHaveLength(1);
});

it("tells the judge what was wrong when it asks again", async () => {
  judge.script = (_, count) => (count === 1 ? '{"1":true}' : undefined);
  await score(group);
  expect(judge.calls[1].body.messages.at(-1).content).toContain("no entry for item 2");
});

it("gives more room after a cut reply, and does not blame the response if that room does not fit", async () => {
  judge.script = (_, count) =>
    count === 1 ? completion("", { finish: "length" }) : failure(400, "maximum context length");
  expect((await score(group)).results[0].error.code).toBe("reply_truncated");
  expect(judge.calls[1].body.max_tokens).toBe(4 * judge.calls[0].body.max_tokens);
});

it("times out a body that never ends", async () => {
  judge.script = ({ signal }) => {
    const stalled = new ReadableStream({
      start: (stream) => signal.addEventListener("abort", () => stream.error(signal.reason)),
    });
    return new Response(stalled, { headers: { "content-type": "text/event-stream" } });
  };
  expect((await score(group, { judge: "hasty" })).results[0].error.code).toBe("judge_timeout");
});

it("waits as long as Retry-After says", async () => {
  const times = [];
  judge.script = () => (times.push(Date.now()) === 1 ? failure(429, "Wait", { "retry-after": "0.2" }) : undefined);
  await score(group, { judge: "serial" });
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(195);
});

it("does not blame a response that fits once the spare output room is given up", async () => {
  judge.script = ({ body }) =>
    body.max_tokens > 500 ? failure(400, "'max_tokens' is too large for the maximum context length") : undefined;
  expect((await score(group)).rewards).toEqual([1]);
});
