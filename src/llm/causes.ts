import type { Failure } from "../core/failure.ts";
import { Problem } from "../core/problem.ts";
import { nestedWordsOf, withoutKey, wordsOf } from "./error-words.ts";
import { memoryOf } from "./memory.ts";
import type { Model } from "./models.ts";
import { readRetryAfter } from "./rate-limits.ts";

export interface CallFailure extends Failure {
  retryAfterMs?: number;
  /** The output limit counted towards the limit that was exceeded. */
  mayFitLessRoom?: boolean;
  /** The server said not to ask again. */
  final?: boolean;
}

const tooLong =
  /context.{0,12}(length|size|window)|maximum (model|context) length|(prompt|input|request) is too long|exceeds? .{0,24}(number of tokens|message tokens)|at most [1-9]\d* image|too many images/i;
const mentionsOutputCap =
  /max_(completion_)?tokens|in the (completion|output)|for the completion|requested \d+ output tokens/i;
const outOfOutput = /model output limit was reached/i;
const overPlan = /request too large.{0,300}tokens per (min|day)/i;
const filtered =
  /content.{0,12}(filter|policy|management|risk)|moderation|(input|prompt) was flagged|sensitive.?content|data.?inspection/i;
const quota =
  /insufficient_quota|credit balance is too low|specified (workspace )?API usage limits|AccountOverdue|daily free allocation/i;
const badKey = /api.?key.{0,12}(not valid|invalid|expired)|(invalid|incorrect).{0,3}api.?key/i;
const unknownModel =
  /model_not_found|no such model|(invalid|unknown|not a valid) model|model.{0,120}(not found|not exist)/i;
const parameter =
  /response_format|json_schema|max_(completion_)?tokens|temperature|stream_options|(unsupported|unknown|unrecognized) (parameter|name|field|request argument)/i;

const blind =
  /not a multimodal|at most 0 image|(image|vision|multimodal).{0,60}(not|only|un).?supported|(not support|no endpoints found that support|missing data required for).{0,40}(image|vision|multimodal)|unknown variant .?image_url|content.{0,24}must be a string/i;

/** Servers say this with a 400, a 404 or a 500, and asking again cannot help. */
export function refuseBlind(model: Model, body: string): void {
  const words = `${wordsOf(body)} ${nestedWordsOf(body)}`.trim().slice(0, 1000);
  if (!blind.test(words)) return;
  const said = withoutKey(words, model.api_key).slice(0, 400);
  throw new Problem("judge_incompatible", `${model.model} cannot see images. Use a model that can. It said: ${said}`);
}

/**
 * Sorts a server's error. A fault of the whole judge is thrown, since no other call would fare better. Only a refusal of
 * the request can blame the response: llama.cpp's 500 about its context means that its shared cache is full.
 */
export function classifyError(model: Model, status: number, body: string, headers: Headers): CallFailure {
  const who = `The ${model.name === "generator" ? "generator" : "judge"} (${model.model})`;
  const retryAfterMs = readRetryAfter(headers);
  const refused = status >= 400 && status < 500 && ![401, 402, 408, 409, 429].includes(status);
  const own = wordsOf(body);
  const all = `${own} ${nestedWordsOf(body)}`.trim();
  const said = `${who} answered ${status}: ${withoutKey(all, model.api_key).slice(0, 400)}`;
  // A provider's spent quota behind a router is the router's trouble, and may pass.
  const words = (refused ? all : own).slice(0, 1000);

  // OpenRouter's 402 with Retry-After only means that too much is in flight.
  if (status === 402 && retryAfterMs !== undefined) return { code: "judge_rate_limited", message: said, retryAfterMs };
  // Groq says this with a 413 and OpenAI with a 429. Waiting cannot help.
  if ((status === 413 && words.includes("rate_limit_exceeded")) || (status < 500 && overPlan.test(words))) {
    const message = `${said} One request is over the plan's rate limit. Raise that limit.`;
    return { code: "judge_rejected", message, mayFitLessRoom: true };
  }
  if (refused && outOfOutput.test(words)) return { code: "reply_truncated", message: said };
  if (refused && filtered.test(words)) return { code: "response_filtered", message: said };
  if (status === 402 || (status < 500 && quota.test(words)))
    throw new Problem("judge_quota_spent", `${said} Add credit.`);
  if (status === 401 || status === 403 || (refused && badKey.test(words))) {
    // Its own message is left out, because some servers quote the key.
    throw new Problem("judge_auth_failed", `${who} answered ${status}. Check its API key in the service's settings.`);
  }
  if (refused && tooLong.test(words)) {
    return { code: "response_too_long", message: said, mayFitLessRoom: mentionsOutputCap.test(words) };
  }
  if (status === 413) {
    return { code: "response_too_long", message: `${said} If a proxy said so, raise its limit on a request's size.` };
  }
  // OpenRouter says this with a 404.
  const isIncompatible = refused && /can handle the requested parameters/i.test(words);
  const isMissing = !isIncompatible && (status === 404 || (refused && unknownModel.test(words)));
  // A router that restarts forgets its models for a while.
  if (isMissing && memoryOf(model).hasAnswered) {
    return { code: "judge_away", message: `${said} It has answered before, so it may be restarting.`, retryAfterMs };
  }
  if (isMissing || status === 405 || (status >= 300 && status < 400)) {
    throw new Problem("judge_not_found", `${said} Check its model name, and its base URL, which often ends in /v1.`);
  }
  if (isIncompatible || (refused && parameter.test(words))) {
    throw new Problem(
      "judge_incompatible",
      `${said} Its profile is "${model.profile}"; docs/judges.md lists the others, and how to leave a parameter out.`,
    );
  }

  const hint = headers.get("x-should-retry");
  if (refused && hint !== "true") return { code: "judge_rejected", message: said };
  const code = status === 429 ? "judge_rate_limited" : "judge_error";
  return { code, message: said, retryAfterMs, final: hint === "false" };
}
