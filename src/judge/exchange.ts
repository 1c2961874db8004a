import { createParser } from "eventsource-parser";
import type { Model } from "../config.ts";
import { Problem } from "../problem.ts";
import type { Message } from "../rubric/conversation.ts";
import { classifyError, type Setback } from "./failure.ts";
import { jsonModeFor, profiles } from "./profiles.ts";
import { readPause } from "./rate-limits.ts";
import { estimateTokens, noTokens, type Tokens } from "./spend.ts";

export interface Completion {
  messages: Message[];
  schema: object;
  maxTokens: number;
  temperature: number;
}

export type Exchange = { tokens: Tokens; pauseMs?: number } & ({ text: string } | { setback: Setback });

interface Part {
  content?: unknown;
  refusal?: string | null;
  reasoning?: string | null;
  reasoning_content?: string | null;
}

/** A whole reply, or one event of a stream. */
interface Chunk {
  error?: { code?: unknown; status?: unknown };
  choices?: { delta?: Part; message?: Part; finish_reason?: string | null }[];
  usage?: {
    prompt_tokens?: number;
    completion_tokens?: number;
    total_tokens?: number;
    prompt_tokens_details?: { cached_tokens?: number } | null;
    prompt_cache_hit_tokens?: number;
  } | null;
}

interface Reply {
  text: string;
  finish?: string;
  refused?: boolean;
  error?: Chunk["error"];
  usage?: Chunk["usage"];
}

/** One call, with no retry. The time limit covers the body, since a queued server may send blank lines for minutes. */
export async function exchange(
  model: Model,
  completion: Completion,
  call: AbortController,
  onToken: () => void,
): Promise<Exchange> {
  const contextTokens = model.context_tokens ?? profiles[model.profile].contextTokens;
  if (contextTokens && byteLength(completion.messages) / 3 > contextTokens) {
    const message = `The request may not fit the judge's ${contextTokens} tokens of context, and would be cut.`;
    return { tokens: noTokens, setback: { code: "response_too_long", message } };
  }

  const timer = setTimeout(() => call.abort(), model.timeout_s * 1000);
  let accepted = false;
  try {
    const response = await send(model, completion, call.signal);
    if (!response.ok) {
      return {
        tokens: noTokens,
        setback: classifyError(model, response.status, await response.text(), response.headers),
      };
    }
    accepted = true;
    const reply = await readReply(response, onToken);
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
    const tokens = billed ? { ...tokensOf({ text: "" }, completion), output: completion.maxTokens } : noTokens;
    return { tokens, setback: setbackOf(model, call.signal.aborted, accepted) };
  } finally {
    clearTimeout(timer);
  }
}

export function byteLength(messages: Message[]): number {
  return messages.reduce((bytes, { content }) => bytes + Buffer.byteLength(content), 0);
}

function setbackOf(model: Model, timedOut: boolean, accepted: boolean): Setback {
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

async function readReply(response: Response, onToken: () => void): Promise<Reply> {
  const reply: Reply = { text: "" };
  if (!response.headers.get("content-type")?.includes("event-stream")) {
    // Gemini wraps an error in a list.
    for (const chunk of [await response.json<Chunk | Chunk[]>()].flat()) absorb(reply, chunk);
    return { ...reply, finish: reply.finish ?? "stop" };
  }
  const events = createParser({
    onEvent({ data }) {
      if (data === "[DONE]") reply.finish ??= "stop";
      else if (data !== "" && absorb(reply, JSON.parse(data))) onToken();
    },
  });
  const decoder = new TextDecoder();
  const body = (response.body as ReadableStream<Uint8Array>).getReader();
  for (let piece = await body.read(); !piece.done; piece = await body.read())
    events.feed(decoder.decode(piece.value, { stream: true }));
  events.feed("\n\n");
  return reply;
}

/** Gives whether the chunk held a token. Some servers send the role, and nothing else, before they have read the prompt. */
function absorb(reply: Reply, { error, choices, usage }: Chunk): boolean {
  const choice = choices?.[0];
  const { content, refusal, reasoning, reasoning_content } = choice?.delta ?? choice?.message ?? {};
  // Workers AI may give the JSON as an object.
  reply.text += typeof content === "string" ? content : content ? JSON.stringify(content) : "";
  reply.refused ||= Boolean(refusal);
  reply.finish = choice?.finish_reason || reply.finish;
  reply.error ??= error;
  reply.usage = usage ?? reply.usage;
  return Boolean(content || reasoning || reasoning_content);
}

function interpret(model: Model, reply: Reply, headers: Headers): { text: string } | { setback: Setback } {
  if (reply.error) {
    const status = reply.error.code ?? reply.error.status;
    const known = typeof status === "number" && status >= 400 && status < 600 ? status : 200;
    return { setback: classifyError(model, known, JSON.stringify(reply.error), headers) };
  }
  if (reply.refused || reply.finish?.startsWith("content_filter")) {
    return { setback: { code: "response_filtered", message: `${model.model} declined to read this text.` } };
  }
  if (reply.finish === "length") {
    const message = `${model.model} ran out of output tokens. Raise its max_tokens setting, or turn its thinking off.`;
    return { setback: { code: "reply_truncated", message } };
  }
  const brokeOff = !reply.finish || ["error", "abort", "insufficient_system_resource"].includes(reply.finish);
  return brokeOff ? { setback: setbackOf(model, false, true) } : { text: reply.text };
}

function tokensOf({ usage, text }: Reply, { messages }: Completion): Tokens {
  const count = (reported: unknown) => (typeof reported === "number" && reported >= 0 ? reported : undefined);
  // Gemini counts its thinking in the total alone.
  const beyondPrompt = count(Number(usage?.total_tokens) - Number(usage?.prompt_tokens)) ?? 0;
  return {
    input: count(usage?.prompt_tokens) ?? estimateTokens(byteLength(messages)),
    cachedInput: count(usage?.prompt_tokens_details?.cached_tokens ?? usage?.prompt_cache_hit_tokens) ?? 0,
    output: Math.max(beyondPrompt, count(usage?.completion_tokens) ?? estimateTokens(text.length)),
  };
}
