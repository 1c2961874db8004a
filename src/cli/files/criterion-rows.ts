import { seededFraction } from "../../core/hash.ts";
import { type Field, Fields, looksLikeJson } from "../../core/rubric/fields.ts";
import { detailNames, levelName, textNames, weightNames } from "../../core/rubric/read-criterion.ts";
import { promptNames, referenceNames, rowIdNames } from "../../core/rubric/read-row.ts";
import { exportedId, listNames } from "../../core/rubric/read-rubric.ts";
import { isRemark } from "../../core/rubric/unread-fields.ts";
import { composed } from "../../core/transcript/conversation.ts";
import { isRecord, nearest } from "../../core/validate.ts";
import type { Entry } from "./entry.ts";

/** Names that can only mean a criterion, and names that mean one only beside a weight or a category. */
const sureNames = ["criterion", "requirement", "rubric_item", "criteria_description", ...listNames];
const possibleNames = textNames.filter((name) => name !== "question");
const keyNames = ["rubric_number", "rubric_id", ...rowIdNames];
const rubricColumns = [
  ...promptNames,
  ...referenceNames,
  ...rowIdNames,
  "weighting",
  "domain",
  "origin",
  "compilation_origin",
  "compilation_id",
];
const dimensionColumns = ["dimension_number", "dimension", "dimension_description", "failure_clause", "made_from"];

const criterionColumns = [...sureNames, ...possibleNames, ...weightNames, ...detailNames, "id", "index"];
const notOfCriterion = new Set([...keyNames, ...rubricColumns, ...dimensionColumns, "prompt_tags"]);
const knownColumns = new Set([...notOfCriterion, ...criterionColumns]);

function fieldsOf({ value }: Entry): Fields {
  return new Fields(isRecord(value) ? value : {});
}

function criterionIn(fields: Fields): string | undefined {
  const isProse = (value: unknown) => typeof value === "string" && !looksLikeJson(value);
  const list = fields.value(...listNames);
  if (list !== undefined && !isProse(list)) return undefined;
  const text =
    fields.value(...sureNames) ?? (fields.find(...weightNames, "category") && fields.value(...possibleNames));
  return typeof text === "string" ? text : undefined;
}

/** Whether a file that starts with this entry has one criterion a row. */
export function isCriterionRow(entry: Entry): boolean {
  return criterionIn(fieldsOf(entry)) !== undefined || (isRecord(entry.value) && "criterion" in entry.value);
}

/** Autocorrect may curl the quotes in one copy of a prompt and not the next. That must not split its rubric. */
function typedAlike(value: unknown): string {
  const text = typeof value === "object" ? JSON.stringify(value) : String(value);
  return composed(text)
    .replace(/[‘’“”"]/g, "'")
    .replace(/[–—]/g, "-")
    .replaceAll("…", "...")
    .replace(/\s+/g, " ")
    .trim();
}

/** A sheet's sum of weights. Our own export numbers its rubrics, and may hold a criterion of any name. */
function isTotal(fields: Fields): boolean {
  const label = criterionIn(fields) || fields.value(...promptNames);
  const isSum =
    typeof label === "string" && /^\s*((grand |sub-?)?totals?|sum)( points| weights?| score)?:?\s*$/i.test(label);
  return isSum && !fields.find("rubric_number");
}

/** A row with no prompt and no id belongs to the rubric above it, as merged cells do. */
async function* withKeys(entries: AsyncIterable<Entry>): AsyncGenerator<[key: number, entry: Entry]> {
  let key = 0;
  let previous: unknown;
  for await (const entry of entries) {
    const fields = fieldsOf(entry);
    if (isTotal(fields)) continue;
    const name = fields.value(...keyNames) ?? fields.value(...promptNames) ?? previous;
    if (name !== previous) key = seededFraction(typedAlike(name));
    previous = name;
    yield [key, entry];
  }
}

/**
 * Gathers one-criterion rows into rubrics. A sorted sheet scatters a rubric's rows, so the file is read twice: first to
 * count each rubric's rows, then to hand each rubric on as soon as it is whole.
 */
export async function* gatherCriteria(read: () => AsyncIterable<Entry>): AsyncGenerator<Entry> {
  const sizes = new Map<number, number>();
  for await (const [key] of withKeys(read())) sizes.set(key, (sizes.get(key) ?? 0) + 1);
  const open = new Map<number, Entry[]>();
  for await (const [key, entry] of withKeys(read())) {
    const entries = open.get(key) ?? [];
    open.set(key, entries);
    if (entries.push(entry) < (sizes.get(key) ?? 0)) continue;
    open.delete(key);
    yield toRubric(entries, sizes.size === 1);
  }
}

/** One bad row spoils its whole rubric: the rest would give other rewards than their author meant. */
function toRubric(entries: Entry[], isOnly: boolean): Entry {
  const rows = entries.map(fieldsOf);
  const { place } = entries[0] as Entry;
  const row: Record<string, unknown> = {};
  for (const [index, entry] of entries.entries()) {
    if (entry.error) return entry;
    for (const [name, value] of (rows[index] as Fields).entries()) {
      if (!rubricColumns.includes(name) && name !== "prompt_tags") continue;
      const target = name === "prompt_tags" ? "tags" : name;
      if (row[target] !== undefined && row[target] !== value && typedAlike(row[target]) !== typedAlike(value)) {
        return { ...entry, error: `Its ${name} differs from that of ${place}, though they are rows of one rubric.` };
      }
      row[target] ??= value;
    }
  }
  const rubricId = rows.map(exportedId).find(Boolean);
  if (rubricId) row.rubric_id = rubricId;
  // Other columns go along, to be reported. One of them may be the prompt, so then a rubric must have one.
  const others = rows.flatMap((fields) =>
    fields.entries().filter(([name]) => !knownColumns.has(name) && !levelName.test(name)),
  );
  Object.assign(row, Object.fromEntries(others));
  if (isOnly && others.length === 0 && !new Fields(row).find(...promptNames)) row.prompt = [];

  const dimensions = dimensionsIn(rows);
  const criteria = rows.map((fields) => {
    const criterion = Object.fromEntries(fields.all.filter(isOfCriterion).map(({ name, value }) => [name, value]));
    const text = fields.find(...possibleNames) ? {} : { text: criterionIn(fields) ?? "" };
    return { axis: dimensions ? undefined : fields.value("dimension"), ...criterion, ...text };
  });
  // Our own export writes a question with no rubric as one row with a number and no criterion.
  const isQuestion = rows.length === 1 && rows[0]?.find("rubric_number") && criteria[0]?.text === "";
  return {
    place,
    value: isQuestion ? row : { ...row, criteria, dimensions },
    criterionPlaces: entries.map((entry) => entry.place),
  };
}

/** An unknown column goes to the criterion, to be refused there, unless it holds a remark. */
function isOfCriterion(field: Field): boolean {
  const { name } = field;
  if (knownColumns.has(name)) return !notOfCriterion.has(name);
  return (
    levelName.test(name) || !isRemark(field) || nearest(name, ["category", "weight"]) !== undefined || name === "rules"
  );
}

function dimensionsIn(rows: Fields[]): unknown[] | undefined {
  if (!rows.some((fields) => fields.find("dimension_number", "dimension_description"))) return undefined;
  const members = new Map<unknown, number[]>();
  rows.forEach((fields, index) => {
    const key = fields.value("dimension_number", "dimension");
    if (key !== undefined) members.set(key, [...(members.get(key) ?? []), index]);
  });
  return [...members]
    .sort(([a], [b]) => Number(a) - Number(b) || 0)
    .map(([, criteria]) => {
      const first = (name: string) => criteria.map((index) => rows[index]?.value(name)).find(Boolean);
      return {
        name: first("dimension"),
        description: first("dimension_description"),
        failure_clause: first("failure_clause"),
        made_from: first("made_from"),
        criteria,
      };
    });
}
