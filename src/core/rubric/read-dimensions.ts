import { z } from "zod";
import { limits } from "../limits.ts";
import { type Path, Problem } from "../problem.ts";
import type { ChatText } from "../transcript/read-messages.ts";
import { toMessages } from "../transcript/read-messages.ts";
import { isRecord, validate } from "../validate.ts";
import { columnsToRows, Fields } from "./fields.ts";
import { type History, historyByMarks, markedDimensionSchema } from "./made-from.ts";
import { partitionDefects, weightOf } from "./partition.ts";
import { readWeight, weightNames } from "./read-criterion.ts";
import { type Checklist, type Criterion, type Dimension, makeCompilation, makeRubric, type Origin } from "./rubric.ts";
import { refuseUnread } from "./unread-fields.ts";

/** What an exported row, or a rubric read from the API, says that it was. */
export interface Source {
  rubricId?: string;
  compilationId?: unknown;
  origin?: Origin;
  prompt?: ChatText;
}

export interface DimensionsAsGiven {
  dimensions?: Dimension[];
  /** How they were made, unless they have been edited since. */
  compilationOrigin?: Origin;
  /** A generator's dimensions were left out, because the criteria have changed. */
  staleDimensions?: boolean;
}

const dimensionList = z.array(markedDimensionSchema.strict()).max(limits.criteria).optional();

export function readDimensions(checklist: Checklist, source: Source, given: unknown, at: Path): DimensionsAsGiven {
  const { criteria } = checklist;
  const list = columnsToRows(given);
  const respelt = Array.isArray(list) ? list.map((each, index) => respell(each, criteria, [...at, index])) : list;
  const read = validate(dimensionList, respelt, "invalid_rubric", at);
  if (!read?.length) return {};
  const dimensions = read.map(({ made_from: _, ...dimension }) => dimension);
  if (JSON.stringify(dimensions).length > limits.rubricCharacters) {
    throw new Problem("too_large", `A rubric's dimensions may hold ${limits.rubricCharacters} characters.`, at);
  }

  const { rubricId: id, compilationId } = source;
  const isIntact = id && compilationId ? makeCompilation({ id }, dimensions).id === compilationId : undefined;
  const byMarks = historyByMarks(read, criteria);
  const history = byMarks ?? historyByIds(checklist, source, isIntact);
  if (history.stale) {
    if (history.generated) return { staleDimensions: true };
    const marks = [
      byMarks && "each one's `made_from`",
      id && `the id ${id}`,
      source.origin && "any `compilation_origin`",
    ]
      .filter(Boolean)
      .join(" and ");
    const advice = `To keep them, check that they say what the criteria now say, and remove ${marks}. To have new ones compiled, remove the dimensions.`;
    const detail = `The rubric has changed since its dimensions were made, and they may hold a person's work. ${advice}`;
    throw new Problem("invalid_rubric", detail, at);
  }

  const [defect] = partitionDefects(dimensions, criteria, 0);
  if (defect) {
    const where = defect.dimension === undefined ? at : [...at, defect.dimension, "criteria"];
    throw new Problem("invalid_rubric", `${defect.message} Put each criterion in exactly one dimension.`, where);
  }
  const isEdited = (compilationId !== undefined && !isIntact) || byMarks?.generated === false;
  return { dimensions, compilationOrigin: isEdited ? undefined : source.origin };
}

/** An id cannot show what changed, so without marks any change counts. */
function historyByIds(checklist: Checklist, { rubricId, prompt, origin }: Source, isIntact = false): History {
  const stale =
    rubricId !== undefined &&
    prompt !== undefined &&
    [toMessages(prompt, "user"), []].every((messages) => makeRubric(messages, checklist).id !== rubricId);
  return { stale, generated: isIntact && origin?.generator !== undefined };
}

const proRubricNames: string[] = ["name", "criterion", "atomic_indices", ...weightNames];

/** ProRubric's release counts members from 1, and ends its text in the failure clause. */
function respell(given: unknown, criteria: Criterion[], at: Path): unknown {
  if (!isRecord(given)) return given;
  const fields = new Fields(given);
  const numbers = fields.value("atomic_indices");
  if (!Array.isArray(numbers)) return Object.fromEntries(fields.entries());
  const members = numbers.map((number) => (typeof number === "number" ? number - 1 : number));
  const unread = fields.all.filter(({ name }) => !proRubricNames.includes(name));
  refuseUnread(unread, "dimension", at);
  const weight = fields.find(...weightNames);
  const isWhole = members.every((index) => Number.isInteger(index) && criteria[index]);
  if (weight && isWhole && !(Math.abs(readWeight(weight.value, at) / weightOf(members, criteria) - 1) <= 0.01)) {
    const advice = `A dimension weighs what its criteria do, here ${weightOf(members, criteria)}. Change their weights, or remove this one.`;
    throw new Problem("invalid_rubric", advice, [...at, weight.key]);
  }
  return { name: fields.value("name"), description: fields.value("criterion"), criteria: members };
}
