import { setTimeout as sleep } from "node:timers/promises";
import type { Model } from "../config.ts";
import { Problem } from "../problem.ts";
import type { Message } from "../rubric/conversation.ts";
import { attempt } from "./attempt.ts";
import { defuse } from "./enclose.ts";
import { type Failure, type FailureCode, type Setback, triesAllowed } from "./failure.ts";
import type { Line, Ticket } from "./line.ts";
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

/** Asks until the reply reads, a bounded number of times. Throws a Problem for a fault of the whole judge. */
export async function ask<T>(line: Line, inquiry: Inquiry<T>): Promise<Answered<T>> {
  const { model } = line;
  const tries: Partial<Record<FailureCode, number>> = {};
  let maxTokens = model.max_tokens ?? inquiry.replyTokens + profiles[model.profile].thinkingRoom;
  let correction: Message[] = [];
  let enlargedAfter: Failure | undefined;

  for (;;) {
    const { schema, temperature } = inquiry;
    const result = await attempt(line, inquiry.ticket, () => ({
      messages: [...inquiry.messages(), ...correction],
      schema,
      temperature,
      maxTokens,
    })).catch((error) => {
      const refusedMoreRoom = error instanceof Problem && error.code === "judge_incompatible";
      if (refusedMoreRoom && enlargedAfter) return undefined;
      throw error;
    });
    // The request fitted until we enlarged it, so neither the response nor the judge is to blame.
    if (!result || (enlargedAfter && "setback" in result && result.setback.code === "response_too_long")) {
      return { failure: enlargedAfter as Failure };
    }

    let setback: Setback;
    if ("text" in result) {
      const reading = inquiry.read(result.text);
      if ("value" in reading) return { value: reading.value, replies: (tries.reply_unreadable ?? 0) + 1 };
      setback = { code: "reply_unreadable", message: reading.complaint };
      correction = [
        { role: "assistant", content: defuse(result.text.slice(-12_000).toWellFormed()) || "(nothing)" },
        { role: "user", content: `That reply cannot be used. ${defuse(reading.complaint)} Send the whole JSON again.` },
      ];
    } else setback = result.setback;

    if (setback.mayFitLessRoom && maxTokens > inquiry.replyTokens) {
      maxTokens = inquiry.replyTokens;
      continue;
    }
    const { code, message } = setback;
    const tried = (tries[code] ?? 0) + 1;
    tries[code] = tried;
    if (setback.final || tried >= triesAllowed[code]) return { failure: { code, message } };
    if (code === "reply_truncated") maxTokens *= 4;
    if (code === "reply_truncated" || code === "reply_unreadable") enlargedAfter = { code, message };
    else await sleep(waitMs(model, setback, tried));
  }
}

function waitMs(model: Model, { code, retryAfterMs }: Setback, tried: number): number {
  // A server may close an idle connection just as we reuse it, and a new one works at once.
  if (code === "judge_unreachable" && tried === 1) return 0;
  const backoff = model.retry_delay_ms * 2 ** Math.min(tried - 1, 6) * (0.5 + Math.random());
  return Math.min(longestWaitMs, Math.max(retryAfterMs ?? 0, backoff));
}
