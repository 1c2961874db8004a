import { Problem } from "../core/problem.ts";
import type { Message } from "../core/transcript/conversation.ts";
import { imagesOf, textOf } from "../core/transcript/conversation.ts";
import { type CallFailure, classifyError, refuseBlind } from "./causes.ts";
import { contextFailure } from "./context.ts";
import { memoryOf } from "./memory.ts";
import type { Model } from "./models.ts";
import { jsonModeFor, profiles } from "./profiles.ts";
import { readPause } from "./rate-limits.ts";
import { answerIn, isStuckOnWhitespace, type Reply, readReply } from "./reply.ts";
import { estimateTokens, noTokens, type Tokens } from "./spend.ts";

export interface Completion {
  messages: Message[];
  schema: object;
  maxTokens: number;
  temperature: number;
}

export type Exchange = { tokens: Tokens; pauseMs?: number } & ({ text: string } | { failure: CallFailure });

/** One call, with no retry. The time limit covers the body, since a queued server may send blank lines for minutes. */
export async function exchange(
  model: Model,
  completion: Completion,
  call: AbortController,
  onToken: () => void,
): Promise<Exchange> {
  const overContext = contextFailure(model, () => byteLength(completion.messages));
  if (overContext) return { tokens: noTokens, failure: overContext };

  const timer = setTimeout(() => call.abort(), model.timeout_s * 1000);
  let accepted = false;
  try {
    const response = await send(model, completion, call.signal);
    if (!response.ok) {
      const body = await response.text();
      if (imagesOf(completion.messages).length > 0) refuseBlind(model, body);
      const failure = classifyError(model, response.status, body, response.headers);
      return { tokens: failure.code === "reply_truncated" ? wholeCall(completion) : noTokens, failure };
    }
    accepted = true;
    const reply = await readReply(response, onToken);
    if (!reply.error) memoryOf(model).hasAnswered = true;
    const tokens = tokensOf(reply, completion);
    return {
      tokens,
      pauseMs: readPause(response.headers, tokens.input + completion.maxTokens),
      ...interpret(model, reply, response.headers),
    };
  } catch (error) {
    if (error instanceof Problem) throw error;
    // A server may bill a call whole though we never saw its end.
    const billed = accepted || call.signal.aborted;
    const tokens = billed ? wholeCall(completion) : noTokens;
    return { tokens, failure: failureOf(model, call.signal.aborted, accepted) };
  } finally {
    clearTimeout(timer);
  }
}

/** Whatever its file's size, an image takes about as many tokens as this much text. */
const bytesOfImage = 4800;

export function byteLength(messages: Message[]): number {
  const images = imagesOf(messages).length * bytesOfImage;
  return messages.reduce((bytes, message) => bytes + Buffer.byteLength(textOf(message)), images);
}

function failureOf(model: Model, timedOut: boolean, accepted: boolean): CallFailure {
  if (timedOut) return { code: "judge_timeout", message: `${model.model} did not finish within ${model.timeout_s} s.` };
  if (accepted)
    return { code: "judge_error", message: `The reply of ${model.model} broke off or was not a chat completion.` };
  return {
    code: "judge_unreachable",
    message: `The server of ${model.model} could not be reached. Check its base URL.`,
  };
}

function send(
  model: Model,
  { messages, schema, maxTokens, temperature }: Completion,
  signal: AbortSignal,
): Promise<Response> {
  const profile = profiles[model.profile];
  const formats = {
    schema: { type: "json_schema", json_schema: { name: "reply", strict: true, schema } },
    "bare-schema": { type: "json_schema", json_schema: schema },
    object: { type: "json_object" },
    none: undefined,
  };
  const body: Record<string, unknown> = {
    model: model.model,
    messages,
    response_format: formats[jsonModeFor(profile, schema)],
    [profile.outputCap]: maxTokens,
    temperature: profile.maxTemperature === null ? undefined : Math.min(temperature, profile.maxTemperature),
    ...(profile.streams && { stream: true, stream_options: { include_usage: true } }),
    ...profile.extraBody,
    ...model.extra_body,
  };
  for (const [name, value] of Object.entries(model.extra_body ?? {})) if (value === null) delete body[name];
  const url = new URL(model.base_url);
  url.pathname = `${url.pathname.replace(/\/$/, "")}/chat/completions`;
  const init = {
    method: "POST",
    headers: { "content-type": "application/json", ...(model.api_key && { authorization: `Bearer ${model.api_key}` }) },
    body: JSON.stringify(body),
    // Following a redirect would hand the key to another host.
    redirect: "manual",
    signal,
  } as const;
  return model.binding ? model.binding.fetch(url, init) : fetch(url, init);
}

function interpret(model: Model, reply: Reply, headers: Headers): { text: string } | { failure: CallFailure } {
  if (reply.error) {
    const status = reply.error.code ?? reply.error.status;
    const known = typeof status === "number" && status >= 400 && status < 600 ? status : 200;
    return { failure: classifyError(model, known, JSON.stringify(reply.error), headers) };
  }
  if (reply.refused || reply.finish?.startsWith("content_filter")) {
    return { failure: { code: "response_filtered", message: `${model.model} declined to read this text.` } };
  }
  if (isStuckOnWhitespace(reply)) {
    const advice =
      "Start vLLM with disable_any_whitespace in --structured-outputs-config, or SGLang with --constrained-json-disable-any-whitespace.";
    return { failure: { code: "reply_looping", message: `${model.model} wrote whitespace without end. ${advice}` } };
  }
  if (reply.finish === "length") {
    const message = `${model.model} ran out of output tokens. Raise its max_tokens setting, or turn its thinking off.`;
    return { failure: { code: "reply_truncated", message } };
  }
  const brokeOff = !reply.finish || ["error", "abort", "insufficient_system_resource"].includes(reply.finish);
  return brokeOff ? { failure: failureOf(model, false, true) } : { text: answerIn(reply) };
}

function wholeCall({ messages, maxTokens }: Completion): Tokens {
  return { input: estimateTokens(byteLength(messages)), cachedInput: 0, output: maxTokens };
}

function tokensOf({ usage, text, reasoning }: Reply, { messages }: Completion): Tokens {
  const count = (reported: unknown) => (typeof reported === "number" && reported >= 0 ? reported : undefined);
  // Gemini counts its thinking in the total alone.
  const beyondPrompt = count(Number(usage?.total_tokens) - Number(usage?.prompt_tokens)) ?? 0;
  return {
    input: count(usage?.prompt_tokens) ?? estimateTokens(byteLength(messages)),
    cachedInput: count(usage?.prompt_tokens_details?.cached_tokens ?? usage?.prompt_cache_hit_tokens) ?? 0,
    output: Math.max(beyondPrompt, count(usage?.completion_tokens) ?? estimateTokens(text.length + reasoning.length)),
  };
}
