import { z } from "zod";
import { refuseHugeJson } from "../json-limits.ts";
import { limits } from "../limits.ts";
import { type Path, Problem } from "../problem.ts";
import type { ChatText } from "../transcript/read-messages.ts";
import { chatText } from "../transcript/read-messages.ts";
import { isRecord, nearest, validate } from "../validate.ts";
import { columnsToRows, Fields } from "./fields.ts";
import { type CriterionAsGiven, readCriterion, textNames } from "./read-criterion.ts";
import { type DimensionsAsGiven, readDimensions, type Source } from "./read-dimensions.ts";
import {
  type Checklist,
  type Criterion,
  categoryOfWeight,
  isStoredId,
  readOrigin,
  type Weighting,
  weightingSchema,
} from "./rubric.ts";
import { refuseScoringColumns, refuseUnread } from "./unread-fields.ts";

export const listNames = [
  "criteria",
  "rubrics",
  "rubric",
  "checklist",
  "decomposed_questions",
  "atomic_rubric",
] as const;

export interface RubricAsGiven extends Checklist, DimensionsAsGiven {
  /** Present when the rubric brings its own prompt, as an exported one does. */
  prompt?: ChatText;
}

/** Reads a rubric in any known spelling, for requests and files alike. Reading its output changes nothing. */
export function readRubric(given: unknown, at: Path): RubricAsGiven {
  const outer = open(given, at);
  if (isStoredId(outer.list)) {
    throw new Problem("invalid_rubric", "A stored id cannot be used here. Give the rubric itself.", outer.listAt);
  }
  // A dataset row wraps its rubric, as in {"prompt": …, "rubric": {"criteria": …}}. Only one wrapper is opened.
  const inner = isWrappedRubric(outer.list) ? open(outer.list, outer.listAt) : outer;
  if (isWrappedRubric(inner.list)) {
    throw new Problem("invalid_rubric", "The rubric is nested too deep. Give the list of criteria.", inner.listAt);
  }
  const field = (name: string): [value: unknown, at: Path] => {
    const { fields, at } = outer.fields.find(name) ? outer : inner;
    return [fields.value(name), [...at, name]];
  };

  const read = inner.fields.find("sections") ? readSections(...field("sections")) : readList(inner.list, inner.listAt);
  const [weighting, weightingAt] = field("weighting");
  const checklist = settle(read, validate(statedWeighting, weighting, "invalid_rubric", weightingAt), at);
  const [givenPrompt, promptAt] = field("prompt");
  const prompt = validate(ownPrompt, givenPrompt, "invalid_rubric", promptAt);
  const source = { ...sourceOf(exportedId(outer.fields) ? outer.fields : inner.fields), prompt };
  return { ...checklist, ...readDimensions(checklist, source, ...field("dimensions")), prompt };
}

/** A row calls it `rubric_id`, and the API's rubric `id`. */
export function exportedId(fields: Fields): string | undefined {
  const id = fields.value("rubric_id") ?? (fields.find("criteria") && fields.value("id"));
  return typeof id === "string" && /^rb_[0-9a-f]{32}$/.test(id) ? id : undefined;
}

function sourceOf(fields: Fields): Source {
  const given = fields.value("compilation");
  const compilation = isRecord(given) ? given : {};
  return {
    rubricId: exportedId(fields),
    compilationId: fields.value("compilation_id") ?? compilation.id,
    origin: readOrigin(fields.value("compilation_origin") ?? compilation.origin),
  };
}

/** The stored id that a rubric is given as: bare, or wrapped as in {"prompt": …, "rubric": "rb_…"}, or either as JSON. */
export function readStoredId(given: unknown, at: Path): { id: string; prompt?: ChatText } | undefined {
  const id = storedIdIn(given);
  if (id === undefined || id === given) return id === undefined ? undefined : { id };
  const { fields } = open(given, at);
  const fixed = fields.find("dimensions", "weighting", "sections");
  if (fixed) {
    const advice = `A stored rubric cannot be given other \`${fixed.name}\`. Send the rubric itself.`;
    throw new Problem("invalid_rubric", advice, [...at, fixed.key]);
  }
  return { id, prompt: validate(ownPrompt, fields.value("prompt"), "invalid_rubric", [...at, "prompt"]) };
}

/** Unlike `readStoredId`, it finds no fault. */
export function storedIdIn(given: unknown): string | undefined {
  if (isStoredId(given)) return given;
  // Most strings are whole rubrics, and are not worth parsing twice.
  if (typeof given === "string" && !/"(rb|cp)_/.test(given)) return undefined;
  try {
    const value = parseIfText(given, []);
    const id = isRecord(value) ? new Fields(value).value(...listNames) : value;
    return isStoredId(id) ? id : undefined;
  } catch {
    return undefined;
  }
}

const statedWeighting = weightingSchema.optional();
const ownPrompt = chatText.optional();

/** One level of a rubric: its fields, and where its criteria should be. */
function open(given: unknown, at: Path): { fields: Fields; at: Path; list: unknown; listAt: Path } {
  const value = parseIfText(given, at);
  const fields = new Fields(isRecord(value) ? value : {});
  refuseMisspeltDimensions(fields, at);
  const list = fields.find(...listNames);
  refuseOtherFields(fields, at);
  if (list) return { fields, at, list: list.value, listAt: [...at, list.key] };
  return { fields, at, list: fields.find("sections") ? undefined : value, listAt: at };
}

const rubricNames = ["dimensions", "weighting", "description", "reference", "compilation"];

function refuseOtherFields(fields: Fields, at: Path): void {
  const list = fields.find("sections", ...listNames);
  if (!list) return;
  const others = fields.all.filter((field) => field !== list && !rubricNames.includes(field.name));
  const isRow = fields.find("prompt") || !/^(criteria|sections)$/.test(list.name);
  if (isRow) refuseScoringColumns(others, at);
  else refuseUnread(others, "rubric", at);
}

export function parseIfText(value: unknown, at: Path): unknown {
  if (typeof value !== "string") return value;
  refuseHugeJson(value, at);
  try {
    return JSON.parse(value.trim());
  } catch (error) {
    const advice = "A rubric given as a string must be JSON or a stored id. In Python use json.dumps, not str.";
    throw new Problem("invalid_rubric", `${advice} (${(error as Error).message})`, at);
  }
}

function isWrappedRubric(value: unknown): boolean {
  return typeof value === "string" || (isRecord(value) && !!new Fields(value).find("criteria", "rubrics", "sections"));
}

/** Passing over a misspelt `dimensions` would silently score by generated ones. */
export function refuseMisspeltDimensions(fields: Fields, at: Path): void {
  for (const [name, value] of fields.entries()) {
    const couldBe =
      typeof value === "object"
        ? "dimensions"
        : value === "numeric" || value === "categorical"
          ? "weighting"
          : undefined;
    const meant = couldBe && nearest(name, [couldBe]);
    if (meant && meant !== name) {
      throw new Problem("invalid_rubric", `"${name}" is not a field. Did you mean "${meant}"?`, [...at, name]);
    }
  }
}

function readList(given: unknown, at: Path): CriterionAsGiven[] {
  const list = isRecord(given) && new Fields(given).find(...textNames) ? columnsToRows(given) : given;
  if (!Array.isArray(list)) {
    throw new Problem("invalid_rubric", 'Give a list of criteria, or {"criteria": [{"text": …, "weight": …}]}.', at);
  }
  refuseTooMany(list, at);
  const read = list.map((criterion, index) => readCriterion(criterion, [...at, index]));
  const unweighted = read.findIndex((each) => !each.weighted && !each.criterion.category);
  if (unweighted >= 0 && read.some((each) => each.weighted)) {
    const advice = "This criterion has no weight while others do. Give every criterion a weight, or none.";
    throw new Problem("invalid_rubric", advice, [...at, unweighted]);
  }
  return read;
}

function readSections(given: unknown, at: Path): CriterionAsGiven[] {
  const shape = z.array(z.looseObject({ criteria: z.unknown() })).max(limits.criteria);
  const sections = validate(shape, given, "invalid_rubric", at);
  const read = sections.flatMap(({ criteria, description: _, ...others }, index) => {
    refuseUnread(new Fields(others).all, "section", [...at, index]);
    return readList(criteria, [...at, index, "criteria"]);
  });
  refuseTooMany(read, at);
  return read;
}

function refuseTooMany(list: unknown[], at: Path): void {
  if (list.length > limits.criteria)
    throw new Problem("too_large", `A rubric may hold ${limits.criteria} criteria.`, at);
}

const usualWeight = { essential: 5, important: 3, optional: 1, pitfall: -1 };

/** Settles polarity and weighting from the rubric's shape, never from a criterion's wording. */
function settle(read: CriterionAsGiven[], stated: Weighting | undefined, at: Path): Checklist {
  if (read.length === 0) throw new Problem("invalid_rubric", "The rubric has no criteria. Give at least one.", at);
  const rarShaped = read.some((each) => each.criterion.category) || read.every((each) => each.spelledLikeRar);
  const criteria = read.map(({ criterion, weighted }): Criterion => {
    if (!rarShaped) return criterion;
    const weight = weighted ? criterion.weight : usualWeight[criterion.category ?? "important"];
    const category = weight < 0 ? "pitfall" : (criterion.category ?? categoryOfWeight(weight));
    return { ...criterion, category, weight: category === "pitfall" ? 0 - Math.abs(weight) : weight };
  });
  if (criteria.every(({ weight }) => weight === 0)) {
    throw new Problem("invalid_rubric", "Every weight is 0. Give at least one criterion a positive weight.", at);
  }
  if (JSON.stringify(criteria).length > limits.rubricCharacters) {
    throw new Problem("too_large", `A rubric's criteria may hold ${limits.rubricCharacters} characters.`, at);
  }
  return { criteria, weighting: stated ?? (rarShaped ? "categorical" : "numeric") };
}
