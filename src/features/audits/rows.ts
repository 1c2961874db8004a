import type { GivenRow, RowInput } from "../../core/audits/audit.ts";
import { type AuditTask, auditRowSchema } from "../../core/audits/audit.ts";
import { readHeldOut } from "../../core/audits/held-out.ts";
import { hashOf } from "../../core/hash.ts";
import { limits } from "../../core/limits.ts";
import { type Path, Problem } from "../../core/problem.ts";
import type { RubricRecord } from "../../core/rubric/record.ts";
import { planFor } from "../../core/scoring/plan.ts";
import { normalPrompt } from "../../core/transcript/conversation.ts";
import type { ThinkingCounts } from "../../core/transcript/policy-thinking.ts";
import { refuseUnclearThinking } from "../../core/transcript/policy-thinking.ts";
import type { ChatText } from "../../core/transcript/read-messages.ts";
import { validate } from "../../core/validate.ts";
import type { Task } from "../../engine/group.ts";
import { gradedIn, planInputsOf } from "../../engine/group.ts";
import { type GivenTask, readAnswers, taskReader } from "../../engine/read-groups.ts";
import { type AuditRecord, auditRowInserts, type NewAuditRow, type Rejection } from "../../store/audits.ts";
import { atomically, type Database } from "../../store/database.ts";
import { storeIn } from "../../store/engine-store.ts";
import { rubricInserts } from "../../store/rubrics.ts";
import { kindOf } from "./kinds.ts";
import { settingsOf } from "./row-scorer.ts";
import { setMatcher } from "./set-rows.ts";

type Target = Pick<AuditRecord, "id" | "task" | "set_id">;

export interface ReadRows {
  rejected: Rejection[];
  store(): Promise<void>;
}

/** Checks each row against the audit's task, so that nothing is paid for a row that cannot be reported. */
export async function readRows(db: Database, audit: Target, start: number, given: unknown[]): Promise<ReadRows> {
  if (start + given.length > limits.auditRows)
    throw new Problem("too_large", `An audit may hold ${limits.auditRows} rows. Take a sample.`, ["rows"]);
  const rejected: Rejection[] = [];
  const eachOf = <In, Out>(rows: [number, In][], read: (row: In, at: Path, position: number) => Out) =>
    rows.flatMap(([index, row]): [number, Out][] => {
      try {
        return [[index, read(row, ["rows", index], start + index)]];
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        rejected.push({ position: start + index, ...error.data });
        return [];
      }
    });

  const valid = eachOf([...given.entries()], (row, at) => validate(auditRowSchema, row, "invalid_request", at));
  const complete = eachOf(
    valid,
    await setMatcher(
      db,
      audit.set_id,
      valid.map(([, row]) => row),
    ),
  );
  const readTask = await taskReader(
    storeIn(db),
    complete.map(([, row]): GivenTask => row),
  );
  const thinking: ThinkingCounts = { responses: 0, loneClosingTags: 0 };
  const read = eachOf(complete, (row, at, position) => {
    const subject = readTask(row, at);
    const stored: NewAuditRow = {
      audit_id: audit.id,
      position,
      source_id: row.id ?? null,
      rubric: subject.compilation?.id ?? subject.rubric?.id ?? null,
      prompt_key: hashOf(normalPrompt(subject.prompt)).slice(0, 16),
      input: inputOf(row, subject, audit.task, thinking, at),
    };
    return { stored, subject };
  }).map(([, each]) => each);
  refuseUnclearThinking(thinking);

  const records = read.flatMap(({ subject: { rubric, compilation, stored } }): RubricRecord[] =>
    rubric && !stored ? [{ rubric, compilation }] : [],
  );
  const rows = read.map(({ stored }) => stored);
  return {
    rejected: rejected.sort((a, b) => a.position - b.position),
    async store() {
      await atomically(db, [
        ...rubricInserts(db, records),
        ...auditRowInserts(db, audit.id, start, given.length, rows),
      ]);
    },
  };
}

function inputOf(row: GivenRow, subject: Task, task: AuditTask, thinking: ThinkingCounts, at: Path): RowInput {
  const { answers, counts } = readAnswers(row, subject, readingOf(task), at);
  thinking.responses += counts.responses;
  thinking.loneClosingTags += counts.loneClosingTags;
  const uneven = Object.entries(row.edited ?? {}).find(
    ([, texts]) => texts.length !== answers.length && texts.some(Boolean),
  );
  if (uneven) {
    const detail = `The edit "${uneven[0]}" needs a text or null for each of the ${answers.length} responses.`;
    throw new Problem("invalid_request", detail, [...at, "edited", uneven[0]]);
  }
  const input: RowInput = {
    prompt: subject.prompt,
    answers: answers.map(gradedIn),
    reference: row.reference ?? undefined,
    tags: row.tags,
    edited: row.edited ? readEdited(row.edited, subject, task, at) : undefined,
    labels: row.labels ?? undefined,
    held_out: row.held_out ? readHeldOut(row.held_out, [...at, "held_out"]) : undefined,
  };
  if (JSON.stringify(input).length > limits.auditRowCharacters)
    throw new Problem(
      "too_large",
      `An audit's row may hold ${limits.auditRowCharacters} characters, less its rubric.`,
      at,
    );

  const kind = kindOf(task);
  const material = planInputsOf({ ...subject, reference: input.reference });
  for (const method of kind.methods(task)) planFor(method, material, settingsOf(task, [method]), at);
  if (task.kind === "edits" && !subject.rubric)
    throw new Problem("invalid_rubric", "An edit audit needs a rubric.", [...at, "rubric"]);
  kind.check?.(
    input,
    task,
    { criteria: subject.rubric?.criteria.length, dimensions: subject.compilation?.dimensions.length },
    at,
  );
  return input;
}

function readingOf(task: AuditTask): Parameters<typeof readAnswers>[2] {
  return { thinking: task.thinking, domain: "domain" in task ? task.domain : undefined, on_failure: "null" };
}

/** An edit is read as a response is, or the judge would see its thinking and not the original's. */
function readEdited(
  edited: NonNullable<GivenRow["edited"]>,
  subject: Task,
  task: AuditTask,
  at: Path,
): RowInput["edited"] {
  const read = (name: string, given: ChatText) => {
    const [answer = ""] = readAnswers({ responses: [given] }, subject, readingOf(task), at).answers.map(gradedIn);
    if (answer !== "" || (typeof given === "string" && given.trim() === "")) return answer;
    throw new Problem(
      "invalid_request",
      `The edit "${name}" has no answer after its thinking. Give it whole, as the response is.`,
      [...at, "edited", name],
    );
  };
  return Object.fromEntries(
    Object.entries(edited).map(([name, texts]) => [
      name,
      texts.map((text) => (text === null ? null : read(name, text))),
    ]),
  );
}
