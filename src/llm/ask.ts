import { setTimeout as sleep } from "node:timers/promises";
import type { Failure, FailureCode } from "../core/failure.ts";
import { triesAllowed } from "../core/failure.ts";
import { Problem } from "../core/problem.ts";
import type { Message } from "../core/transcript/conversation.ts";
import { attempt } from "./attempt.ts";
import type { CallFailure } from "./causes.ts";
import type { ModelClient, QueueEntry } from "./client.ts";
import { defuse } from "./enclose.ts";
import { memoryOf } from "./memory.ts";
import type { Model } from "./models.ts";
import { profiles } from "./profiles.ts";
import { longestWaitMs } from "./rate-limits.ts";
import type { Reading } from "./reading.ts";

export interface ModelRequest<T> {
  queueEntry: QueueEntry;
  /** Called only once a slot is free, so that a long queue holds no prompts. */
  messages(): Message[];
  schema: object;
  /** What the reply itself may need. The profile adds room for thinking. */
  replyTokens: number;
  temperature: number;
  read(text: string): Reading<T>;
}

export type Answered<T> = { value: T; replies: number } | { failure: Failure };

const capGrowth = 4;

/** Asks until the reply reads, a bounded number of times. Throws a Problem for a fault of the whole judge. */
export async function ask<T>(client: ModelClient, request: ModelRequest<T>): Promise<Answered<T>> {
  const { model } = client;
  const tries: Partial<Record<FailureCode, number>> = {};
  const memory = memoryOf(model);
  const usualCap = model.max_tokens ?? request.replyTokens + profiles[model.profile].thinkingRoom;
  // The same whatever is remembered, so that no response gets more room for coming after another.
  const largestCap = usualCap * capGrowth ** (triesAllowed.reply_truncated - 1);
  let maxTokens = Math.min(largestCap, Math.max(usualCap, memory.workingCap));
  let isCapRemembered = maxTokens > usualCap;
  let correction: Message[] = [];
  let enlargedAfter: Failure | undefined;

  for (;;) {
    const { schema, temperature } = request;
    const isEnlarged = enlargedAfter || isCapRemembered;
    const result = await attempt(client, request.queueEntry, () => ({
      messages: [...request.messages(), ...correction],
      schema,
      temperature,
      maxTokens,
    })).catch((error) => {
      const refusedMoreRoom = error instanceof Problem && error.code === "judge_incompatible";
      if (refusedMoreRoom && isEnlarged) return undefined;
      throw error;
    });
    if (!result || (isEnlarged && "failure" in result && isRefusal(result.failure))) {
      // The request fitted until we enlarged it, so neither the response nor the judge is to blame.
      if (enlargedAfter && !isCapRemembered) return { failure: enlargedAfter };
      maxTokens = usualCap;
      isCapRemembered = false;
      continue;
    }

    let failure: CallFailure;
    if ("text" in result) {
      const reading = request.read(result.text);
      if ("value" in reading) {
        if (tries.reply_truncated) memory.workingCap = Math.max(memory.workingCap, maxTokens);
        return { value: reading.value, replies: (tries.reply_unreadable ?? 0) + 1 };
      }
      failure = { code: "reply_unreadable", message: reading.complaint };
      correction = correctionOf(result.text, reading.complaint);
    } else failure = result.failure;

    if (failure.mayFitLessRoom && maxTokens > request.replyTokens) {
      maxTokens = request.replyTokens;
      continue;
    }
    const { code, message } = failure;
    const tried = (tries[code] ?? 0) + 1;
    tries[code] = tried;
    const isOutOfRoom = code === "reply_truncated" && maxTokens >= largestCap;
    if (failure.final || isOutOfRoom || tried >= triesAllowed[code]) return { failure: { code, message } };
    if (code === "reply_truncated") {
      maxTokens = Math.min(largestCap, maxTokens * capGrowth);
      isCapRemembered = false;
    }
    // At temperature 0 the same request would loop again.
    if (code === "reply_looping") correction = correctionOf("", "It ran on in whitespace. Write it on one line.");
    if (code.startsWith("reply_")) enlargedAfter = { code, message };
    else await sleep(waitMs(model, failure, tried));
  }
}

function isRefusal({ code }: CallFailure): boolean {
  return code === "response_too_long" || code === "judge_rejected";
}

export function correctionOf(reply: string, complaint: string): Message[] {
  return [
    { role: "assistant", content: defuse(reply.slice(-12_000).toWellFormed()) || "(nothing)" },
    { role: "user", content: `That reply cannot be used. ${defuse(complaint)} Send the whole JSON again.` },
  ];
}

function waitMs(model: Model, { code, retryAfterMs }: CallFailure, tried: number): number {
  // A server may close an idle connection just as we reuse it, and a new one works at once.
  if (code === "judge_unreachable" && tried === 1) return 0;
  const backoff = model.retry_delay_ms * 2 ** Math.min(tried - 1, 6) * (0.5 + Math.random());
  return Math.min(longestWaitMs, Math.max(retryAfterMs ?? 0, backoff));
}
