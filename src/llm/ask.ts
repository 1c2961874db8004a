import { setTimeout as sleep } from "node:timers/promises";
import { Problem } from "../core/problem.ts";
import type { Message } from "../core/transcript/conversation.ts";
import type { Model } from "../features/config.ts";
import { attempt } from "./attempt.ts";
import { type Failure, type FailureCode, type Setback, triesAllowed } from "./causes.ts";
import type { Line, Ticket } from "./client.ts";
import { defuse } from "./enclose.ts";
import { memoryOf } from "./memory.ts";
import { profiles } from "./profiles.ts";
import { longestWaitMs } from "./rate-limits.ts";

/** A value, or what to tell the model was wrong with its reply. */
export type Reading<T> = { value: T } | { complaint: string };

export interface Inquiry<T> {
  ticket: Ticket;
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
export async function ask<T>(line: Line, inquiry: Inquiry<T>): Promise<Answered<T>> {
  const { model } = line;
  const tries: Partial<Record<FailureCode, number>> = {};
  const memory = memoryOf(model);
  const usualCap = model.max_tokens ?? inquiry.replyTokens + profiles[model.profile].thinkingRoom;
  // The same whatever is remembered, so that no response gets more room for coming after another.
  const largestCap = usualCap * capGrowth ** (triesAllowed.reply_truncated - 1);
  let maxTokens = Math.min(largestCap, Math.max(usualCap, memory.workingCap));
  let isCapRemembered = maxTokens > usualCap;
  let correction: Message[] = [];
  let enlargedAfter: Failure | undefined;

  for (;;) {
    const { schema, temperature } = inquiry;
    const isEnlarged = enlargedAfter || isCapRemembered;
    const result = await attempt(line, inquiry.ticket, () => ({
      messages: [...inquiry.messages(), ...correction],
      schema,
      temperature,
      maxTokens,
    })).catch((error) => {
      const refusedMoreRoom = error instanceof Problem && error.code === "judge_incompatible";
      if (refusedMoreRoom && isEnlarged) return undefined;
      throw error;
    });
    if (!result || (isEnlarged && "setback" in result && isRefusal(result.setback))) {
      // The request fitted until we enlarged it, so neither the response nor the judge is to blame.
      if (enlargedAfter && !isCapRemembered) return { failure: enlargedAfter };
      maxTokens = usualCap;
      isCapRemembered = false;
      continue;
    }

    let setback: Setback;
    if ("text" in result) {
      const reading = inquiry.read(result.text);
      if ("value" in reading) {
        if (tries.reply_truncated) memory.workingCap = Math.max(memory.workingCap, maxTokens);
        return { value: reading.value, replies: (tries.reply_unreadable ?? 0) + 1 };
      }
      setback = { code: "reply_unreadable", message: reading.complaint };
      correction = correctionOf(result.text, reading.complaint);
    } else setback = result.setback;

    if (setback.mayFitLessRoom && maxTokens > inquiry.replyTokens) {
      maxTokens = inquiry.replyTokens;
      continue;
    }
    const { code, message } = setback;
    const tried = (tries[code] ?? 0) + 1;
    tries[code] = tried;
    const isOutOfRoom = code === "reply_truncated" && maxTokens >= largestCap;
    if (setback.final || isOutOfRoom || tried >= triesAllowed[code]) return { failure: { code, message } };
    if (code === "reply_truncated") {
      maxTokens = Math.min(largestCap, maxTokens * capGrowth);
      isCapRemembered = false;
    }
    // At temperature 0 the same request would loop again.
    if (code === "reply_looping") correction = correctionOf("", "It ran on in whitespace. Write it on one line.");
    if (code.startsWith("reply_")) enlargedAfter = { code, message };
    else await sleep(waitMs(model, setback, tried));
  }
}

function isRefusal({ code }: Setback): boolean {
  return code === "response_too_long" || code === "judge_rejected";
}

export function correctionOf(reply: string, complaint: string): Message[] {
  return [
    { role: "assistant", content: defuse(reply.slice(-12_000).toWellFormed()) || "(nothing)" },
    { role: "user", content: `That reply cannot be used. ${defuse(complaint)} Send the whole JSON again.` },
  ];
}

function waitMs(model: Model, { code, retryAfterMs }: Setback, tried: number): number {
  // A server may close an idle connection just as we reuse it, and a new one works at once.
  if (code === "judge_unreachable" && tried === 1) return 0;
  const backoff = model.retry_delay_ms * 2 ** Math.min(tried - 1, 6) * (0.5 + Math.random());
  return Math.min(longestWaitMs, Math.max(retryAfterMs ?? 0, backoff));
}
