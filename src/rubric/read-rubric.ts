import { z } from "zod";
import { refuseHugeJson } from "../json-limits.ts";
import { limits } from "../limits.ts";
import { type Path, Problem } from "../problem.ts";
import { nearest, validate } from "../validate.ts";
import { type ChatText, chatText } from "./conversation.ts";
import { columnsToRows, Fields, isRecord } from "./fields.ts";
import { partitionDefects } from "./partition.ts";
import { type CriterionAsGiven, readCriterion, textNames } from "./read-criterion.ts";
import {
  type Checklist,
  type Criterion,
  categoryOfWeight,
  type Dimension,
  dimensionSchema,
  type Weighting,
  weightingSchema,
} from "./rubric.ts";

export const listNames = [
  "criteria",
  "rubrics",
  "rubric",
  "checklist",
  "decomposed_questions",
  "atomic_rubric",
] as const;

export interface RubricAsGiven extends Checklist {
  dimensions?: Dimension[];
  /** Present when the rubric brings its own prompt, as an exported one does. */
  prompt?: ChatText;
}

/** Reads a rubric in any known spelling, for requests and files alike. Reading its output changes nothing. */
export function readRubric(given: unknown, at: Path): RubricAsGiven {
  const outer = open(given, at);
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
  const [prompt, promptAt] = field("prompt");
  return {
    ...checklist,
    dimensions: readDimensions(checklist.criteria, ...field("dimensions")),
    prompt: validate(ownPrompt, prompt, "invalid_rubric", promptAt),
  };
}

const statedWeighting = weightingSchema.optional();
const ownPrompt = chatText.optional();

/** One level of a rubric: its fields, and where its criteria should be. */
function open(given: unknown, at: Path): { fields: Fields; at: Path; list: unknown; listAt: Path } {
  const value = parseIfText(given, at);
  const fields = new Fields(isRecord(value) ? value : {});
  refuseMisspeltDimensions(fields, at);
  const list = fields.find(...listNames);
  if (list) return { fields, at, list: list.value, listAt: [...at, list.key] };
  return { fields, at, list: fields.find("sections") ? undefined : value, listAt: at };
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
  const shape = z.array(z.object({ criteria: z.unknown() })).max(limits.criteria);
  const sections = validate(shape, given, "invalid_rubric", at);
  const read = sections.flatMap(({ criteria }, index) => readList(criteria, [...at, index, "criteria"]));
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

/** ProRubric's release counts members from 1, and ends its text in the failure clause. Its weight is their sum, as ours is. */
function respell(given: unknown): unknown {
  if (!isRecord(given)) return given;
  const fields = new Fields(given);
  const members = fields.value("atomic_indices");
  if (!Array.isArray(members)) return Object.fromEntries(fields.entries());
  return {
    name: fields.value("name"),
    description: fields.value("criterion"),
    criteria: members.map((number) => (typeof number === "number" ? number - 1 : number)),
  };
}

const dimensionList = z.array(z.preprocess(respell, dimensionSchema.strict())).max(limits.criteria).optional();

function readDimensions(criteria: Criterion[], given: unknown, at: Path): Dimension[] | undefined {
  const dimensions = validate(dimensionList, columnsToRows(given), "invalid_rubric", at);
  if (!dimensions?.length) return undefined;
  if (JSON.stringify(dimensions).length > limits.rubricCharacters) {
    throw new Problem("too_large", `A rubric's dimensions may hold ${limits.rubricCharacters} characters.`, at);
  }
  const [defect] = partitionDefects(dimensions, criteria, 0);
  if (!defect) return dimensions;
  const where = defect.dimension === undefined ? at : [...at, defect.dimension, "criteria"];
  throw new Problem("invalid_rubric", `${defect.message} Put each criterion in exactly one dimension.`, where);
}
