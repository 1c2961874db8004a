import type { Rubricate } from "../../client/index.ts";
import { limits } from "../../core/limits.ts";
import { Problem } from "../../core/problem.ts";
import { Fields } from "../../core/rubric/fields.ts";
import { partsOf } from "../../core/rubric/read-row.ts";
import { normalPrompt } from "../../core/transcript/conversation.ts";
import { chatText, toMessages } from "../../core/transcript/read-messages.ts";
import { isRecord } from "../../core/validate.ts";
import { readJsonLines } from "../files/json-lines.ts";
import { groupOf } from "../rows/group-row.ts";

type Row = Record<string, unknown>;

/** A row to send, or why its place in the input gives none. */
export type Source = { place: string } & ({ row: Row } | { error: string });

function rowOf(value: unknown): Row {
  if (!isRecord(value)) throw new Problem("invalid_request", "It is not a JSON object.");
  const { lengths: _, ...group } = groupOf(value);
  const { id, tags } = partsOf(value);
  const fields = new Fields(value);
  const own = {
    edited: fields.value("edited", "edits"),
    labels: fields.value("labels"),
    held_out: fields.value("held_out"),
  };
  return { ...group, ...own, id, tags: tags.map(String) };
}

export async function* fileRows(file: string): AsyncGenerator<Source> {
  for await (const { place, value, error } of readJsonLines(file)) {
    try {
      yield error ? { place, error } : { place, row: rowOf(value) };
    } catch (problem) {
      if (!(problem instanceof Problem)) throw problem;
      yield { place, error: problem.message };
    }
  }
}

/** A set's rows, each with its reference as the answer. Rows that have none are left out. */
export async function* referenceRows(client: Rubricate, set: string): AsyncGenerator<Source> {
  const { items } = await client.getSet(set);
  for (let start = 0; start < items; start += limits.rowsPerRequest) {
    const { rows } = await client.getRows(set, { start, limit: limits.rowsPerRequest });
    for (const [index, { id, rubric_id, compilation_id, reference, tags }] of rows.entries()) {
      const row = { id, rubric: compilation_id ?? rubric_id, reference, tags, responses: [reference] };
      if (reference) yield { place: `row ${start + index + 1}`, row };
    }
  }
}

type Answer = { place: string; row: Row; response: unknown; prompt?: string; id?: string };

/** Joins two files' answers by prompt, or by id where either line has no prompt. Several to one prompt pair off in order. */
export async function* pairedRows(first: string, second: string): AsyncGenerator<Source> {
  const unpaired = new Set<Answer>();
  const byKey = new Map<string | undefined, Answer[]>();
  for await (const each of answersIn(second)) {
    if ("error" in each) yield each;
    else {
      unpaired.add(each);
      for (const key of [each.prompt, each.id].filter(Boolean)) byKey.set(key, [...(byKey.get(key) ?? []), each]);
    }
  }
  for await (const each of answersIn(first)) {
    if ("error" in each) {
      yield each;
      continue;
    }
    const byId = byKey.get(each.id)?.filter(({ prompt }) => !prompt || !each.prompt);
    const other = [...(byKey.get(each.prompt) ?? []), ...(byId ?? [])].find((candidate) => unpaired.delete(candidate));
    const row = {
      ...each.row,
      prompt: each.row.prompt ?? other?.row.prompt,
      responses: [each.response, other?.response],
    };
    yield other ? { place: each.place, row } : { place: each.place, error: `${second} has no answer to this prompt.` };
  }
  for (const { place } of unpaired) yield { place, error: `${first} has no answer to this prompt.` };
}

async function* answersIn(file: string): AsyncGenerator<Answer | { place: string; error: string }> {
  for await (const source of fileRows(file)) {
    const place = `${file}, ${source.place}`;
    if ("error" in source) {
      yield { ...source, place };
      continue;
    }
    const { row } = source;
    const text = chatText.safeParse(row.prompt).data;
    const prompt = text ? JSON.stringify(normalPrompt(toMessages(text, "user"))) : undefined;
    const id = row.id === undefined ? undefined : `id ${row.id}`;
    if (!(prompt ?? id) || !Array.isArray(row.responses))
      yield { place, error: "It needs a prompt or an id, and a response." };
    else for (const response of row.responses) yield { place, row, response, prompt, id };
  }
}
