import { z } from "zod";
import { limits } from "../limits.ts";
import { type Path, Problem } from "../problem.ts";
import type { Message } from "../transcript/conversation.ts";
import { imagesOf } from "../transcript/conversation.ts";
import { chatText, readPrompt } from "../transcript/read-messages.ts";
import { isRecord, nearest, validate } from "../validate.ts";
import { Fields, looksLikeJson } from "./fields.ts";
import { exportedId, listNames, parseIfText, readRubric, refuseMisspeltDimensions } from "./read-rubric.ts";
import { type Compilation, makeCompilation, makeRubric, type Origin, type Rubric, readOrigin } from "./rubric.ts";
import { refuseScoringColumns } from "./unread-fields.ts";

export const promptNames = ["prompt", "question", "query", "instruction", "problem", "messages"] as const;
export const referenceNames = ["reference", "reference_answer", "goldenresponse", "answer"] as const;
export const rowIdNames = ["prompt_id", "question_id", "sample_id", "datasetid"] as const;

/** A dataset row's parts, as given, and the columns that they did not come from. */
export interface RowParts {
  id?: unknown;
  prompt?: unknown;
  rubric?: unknown;
  reference?: unknown;
  tags: unknown[];
  unused: string[];
}

/** For telling a row from what wraps rows. Unlike `partsOf`, it finds no fault. */
export function hasPrompt(row: Record<string, unknown>): boolean {
  const top = new Fields(row);
  const extraInfo = top.value("extra_info");
  return !!(top.find(...promptNames) ?? (isRecord(extraInfo) && new Fields(extraInfo).find(...promptNames)));
}

/** Finds the parts of a row in any known layout: flat, verl's, or ProRubric's. */
export function partsOf(row: Record<string, unknown>, at: Path = []): RowParts {
  const top = new Fields(row);
  refuseMisspeltDimensions(top, at);
  const used = new Set(["rubric_id", "compilation_id", "origin", "compilation_origin", "compilation"]);
  const take = (...names: readonly string[]) => {
    const field = top.find(...names);
    if (field) used.add(field.name);
    return field?.value;
  };
  const nested = (name: string) => {
    const value = take(name);
    return new Fields(isRecord(value) ? value : {});
  };
  const rewardModel = nested("reward_model");
  const extraInfo = nested("extra_info");
  const truth = rewardModel.value("ground_truth") || undefined;
  const truthIsRubric = typeof truth === "object" || looksLikeJson(truth);

  // RubricHub repeats its criteria at the top without the tags that mark rules, so `reward_model` comes first.
  const flat = take("rubric", ...listNames);
  const list =
    rewardModel.value(...listNames) ??
    flat ??
    (top.find("sections") && { sections: take("sections") }) ??
    fromProRubricTraining(extraInfo) ??
    extraInfo.value(...listNames) ??
    (truthIsRubric ? truth : undefined);
  const extras = { dimensions: take("dimensions"), weighting: take("weighting") };
  const prompt = take(...promptNames) ?? extraInfo.value(...promptNames);
  const input = top.find(...promptNames) === top.find("instruction") && typeof prompt === "string" ? take("input") : "";
  const domain = take("domain", "domain1", "general_domain");
  const wholePrompt = input && typeof input !== "object" ? `${prompt}\n\n${input}` : prompt;
  const parts = {
    id: take("id", ...rowIdNames, "index") ?? extraInfo.value("id"),
    prompt: wholePrompt,
    rubric: withFields(list, { ...extras, ...(list === flat && sourceFields(top, wholePrompt)) }),
    reference:
      take(...referenceNames) ??
      nested("ideal_completions_data").value("ideal_completion") ??
      (truthIsRubric ? undefined : truth),
    tags: [take("tags", "example_tags") ?? [], domain && typeof domain !== "object" ? `domain:${domain}` : []].flat(),
  };
  const unused = top.all.filter(({ name }) => !used.has(name));
  if (list !== undefined) refuseScoringColumns(unused, at);
  return { ...parts, unused: unused.map(({ name }) => name) };
}

/** What shows whether an exported row was changed. It must stay with the rubric when that is sent on alone. */
function sourceFields(row: Fields, prompt: unknown): Record<string, unknown> {
  const rubric_id = exportedId(row);
  return {
    ...(rubric_id && { rubric_id, prompt, compilation: row.value("compilation") }),
    compilation_id: row.value("compilation_id"),
    compilation_origin: row.value("compilation_origin"),
  };
}

/** Gives a rubric the fields that stood beside it in its row. */
function withFields(rubric: unknown, fields: Record<string, unknown>): unknown {
  const present = Object.entries(fields).filter(([, value]) => value);
  if (rubric === undefined || present.length === 0) return rubric;
  return { ...(isRecord(rubric) && rubric.criteria ? rubric : { rubric }), ...Object.fromEntries(present) };
}

const generationShape = z.object({ names: z.array(z.unknown()), atomic_indices: z.array(z.unknown()) });

/** ProRubric's training files put the dimensions where the checklist was, and their members in a JSON string. */
function fromProRubricTraining(extraInfo: Fields): unknown {
  const criteria = extraInfo.value("rubric_atomic");
  if (!criteria) return undefined;
  const at = ["extra_info", "rir_generation"];
  const { names, atomic_indices } = validate(
    generationShape,
    parseIfText(extraInfo.value("rir_generation"), at),
    "invalid_rubric",
    at,
  );
  const described = [parseIfText(extraInfo.value("rubric"), ["extra_info", "rubric"])].flat() as object[];
  return {
    criteria: parseIfText(criteria, ["extra_info", "rubric_atomic"]),
    dimensions: described.map((each, index) => ({
      ...each,
      name: names[index],
      atomic_indices: atomic_indices[index],
    })),
  };
}

/** One row of a set: a prompt, with its rubric unless that is still to be generated. */
export interface SetItem {
  prompt: Message[];
  rubric?: Rubric;
  origin?: Origin;
  compilation?: Compilation;
  sourceId?: string;
  reference?: string;
  tags: string[];
}

const scalar = z.union([z.string(), z.number(), z.boolean()], { error: "must be text." }).transform(String);
const rowShape = z.object({
  id: scalar.pipe(z.string().max(1000)).optional(),
  prompt: chatText.optional(),
  reference: scalar.pipe(z.string().trim().max(limits.responseCharacters)).optional(),
  tags: z.array(scalar.pipe(z.string().max(1000))).max(256),
});

export interface RowAsRead extends SetItem, Pick<RowParts, "unused"> {
  staleDimensions?: boolean;
}

/** Reads a row of a dataset, for the importer and the API alike. A bare string is a question. */
export function readRow(given: unknown, at: Path): RowAsRead {
  if (typeof given !== "string" && !isRecord(given)) {
    throw new Problem("invalid_request", "A row must be an object with a prompt, or a question as text.", at);
  }
  const row = isRecord(given) ? given : { prompt: given };
  const parts = partsOf(row, at);
  const { id, reference, tags, prompt: ownPrompt } = validate(rowShape, parts, "invalid_request", at);
  const checklist = parts.rubric === undefined ? undefined : readRubric(parts.rubric, [...at, "rubric"]);
  if (!checklist) refuseHiddenRubric(row, parts.unused, at);

  const text = ownPrompt ?? checklist?.prompt;
  if (text === undefined) {
    const advice = `No prompt was found under ${promptNames.join(", ")}. Name its column with --prompt-column.`;
    throw new Problem("invalid_request", advice, [...at, "prompt"]);
  }
  // An empty list of messages marks a rubric for any prompt.
  const prompt = checklist && Array.isArray(text) && text.length === 0 ? [] : readPrompt(text, [...at, "prompt"]);
  // With no rubric to hold it, the prompt is stored beside the reference.
  if (!checklist && imagesOf(prompt).length > 0 && Buffer.byteLength(reference ?? "") > 3 * limits.rubricCharacters) {
    const detail = `Beside a prompt with images, a reference may take ${3 * limits.rubricCharacters} bytes.`;
    throw new Problem("too_large", detail, [...at, "reference"]);
  }
  const rubric = checklist && makeRubric(prompt, checklist);
  const compilation =
    rubric && checklist?.dimensions && makeCompilation(rubric, checklist.dimensions, checklist.compilationOrigin);
  return {
    prompt,
    rubric,
    origin: readOrigin(row.origin),
    compilation,
    sourceId: id,
    reference: reference || undefined,
    tags,
    unused: parts.unused,
    staleDimensions: checklist?.staleDimensions,
  };
}

/** A rubric under a name that we do not know would pass for a bare question, and be lost. */
function refuseHiddenRubric(row: Record<string, unknown>, unused: string[], at: Path): void {
  const fields = new Map(new Fields(row).entries());
  const suspect = unused.find((name) => {
    const value = fields.get(name);
    const isList = Array.isArray(value) && isRecord(value[0]) && !("role" in value[0]);
    return (
      isList ||
      /rubric|criteri|checklist|^(weight|points)/.test(name) ||
      nearest(name, ["rubric", "criteria", "criterion"])
    );
  });
  if (!suspect) return;
  const advice =
    "Name the column of the rubric with --rubric-column, or of each criterion with --criterion-column; or leave it out with --ignore-column.";
  throw new Problem("invalid_rubric", `No rubric was found, but there is a column "${suspect}". ${advice}`, [
    ...at,
    suspect,
  ]);
}
