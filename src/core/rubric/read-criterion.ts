import { distance } from "fastest-levenshtein";
import { limits } from "../limits.ts";
import { type Path, Problem } from "../problem.ts";
import { isRecord, nearest, validate, withoutNulls } from "../validate.ts";
import { Fields } from "./fields.ts";
import { type Category, type Criterion, categories, criterionSchema, weightRange } from "./rubric.ts";
import { refuseUnread } from "./unread-fields.ts";

export const textNames = [
  "text",
  "criterion",
  "requirement",
  "rubric_item",
  "criteria_description",
  "description",
  "question",
] as const;
export const weightNames = ["weight", "points"] as const;

export const detailNames = ["title", "name", "category", "tags", "axis", "rule", "scale", "veto"] as const;

const knownNames = new Set<string>([...textNames, ...weightNames, ...detailNames]);
const details = new Set<string>(detailNames);

export const levelName = /^\d+-\d+$/;

export interface CriterionAsGiven {
  criterion: Criterion;
  weighted: boolean;
  /** Whether it has RaR's fields, and a weight that RaR's generator gives. */
  spelledLikeRar: boolean;
}

/** Reads one criterion in any known spelling. Fields that mean nothing to scoring, such as `id`, are passed over. */
export function readCriterion(given: unknown, at: Path): CriterionAsGiven {
  const fields = new Fields(isRecord(given) ? given : { text: given });
  const text = fields.find(...textNames);
  if (typeof text?.value !== "string") {
    const advice = `A criterion is a string, or an object with its text in one of: ${textNames.join(", ")}.`;
    throw new Problem("invalid_rubric", advice, text && isRecord(given) ? [...at, text.key] : at);
  }
  if (text.value.length > limits.criterionCharacters) {
    throw new Problem("too_large", `A criterion may hold ${limits.criterionCharacters} characters.`, at);
  }
  refuseMisspeltFields(fields, at);
  refuseForeignRule(fields, text.value, at);

  const weight = fields.find(...weightNames);
  const unread = fields.all.filter(
    ({ name, value }) =>
      !details.has(name) &&
      // A second text or weight is harmless only if it repeats the first.
      value !== text.value &&
      !(weight && value === weight.value && knownNames.has(name)) &&
      !(typeof value === "string" && levelName.test(name) && !fields.find("scale")),
  );
  refuseUnread(unread, "criterion", at);
  const label = fields.value("category");
  const named = typeof label === "string" ? categoryNamed(label) : undefined;
  const prefixed = splitCategoryPrefix(text.value);
  const category = named ?? prefixed.category;
  const tags = readTags(fields.value("tags")).concat(
    readTags(named ? undefined : label),
    readTags(fields.value("axis")),
  );
  const criterion = validate(
    criterionSchema,
    {
      text: prefixed.text,
      weight: weight ? readWeight(weight.value, [...at, weight.key]) : 1,
      title: fields.value("title", "name") || undefined,
      category,
      tags: tags.length > 0 ? tags : undefined,
      rule: withoutNulls(fields.value("rule")),
      scale: withoutNulls(fields.value("scale")) ?? readLevelColumns(fields),
      veto: readFlag(fields.value("veto")),
    },
    "invalid_rubric",
    at,
  );
  if (weight && isTooLight(criterion)) throw tooLight(criterion, [...at, weight.key]);
  if (criterion.scale && (criterion.rule || category === "pitfall")) {
    throw new Problem("invalid_rubric", "A rule or a pitfall is yes or no, so it cannot have a scale.", [
      ...at,
      "scale",
    ]);
  }
  if (criterion.veto && (criterion.scale || criterion.weight === 0)) {
    const detail =
      "A veto is yes or no, so it cannot have a scale, and needs a weight whose sign says which breaks it.";
    throw new Problem("invalid_rubric", detail, [...at, "veto"]);
  }
  const hasRarFields = fields.find("title") !== undefined && fields.find("description") === text;
  return {
    criterion,
    weighted: weight !== undefined,
    spelledLikeRar: hasRarFields && weight !== undefined && [5, 4, 3, 2, 1, -1, -2].includes(criterion.weight),
  };
}

/** As JSON or a spreadsheet's cell says it. False is left out, so that it changes no id. */
function readFlag(value: unknown): unknown {
  const word = String(value ?? "").trim();
  if (/^(|false|no|n|0)$/i.test(word)) return undefined;
  return /^(true|yes|y|x|1)$/i.test(word) || value;
}

export function isTooLight({ weight }: Criterion): boolean {
  return weight !== 0 && Math.abs(weight) < weightRange.least;
}

export function tooLight({ weight }: Criterion, at: Path): Problem {
  const advice = `The weight ${weight} is too small to score by. Give 0, or a size of at least ${weightRange.least}.`;
  return new Problem("invalid_rubric", advice, at);
}

export function readWeight(value: unknown, at: Path): number {
  if (Number.isFinite(value)) return value as number;
  const written =
    typeof value === "string"
      ? value.trim().slice(0, 64).normalize("NFKC").replace("\u2212", "-")
      : JSON.stringify(value);
  // A comma before exactly three digits could mark thousands or decimals, so it does not match.
  if (!/^[+-]?(\d+(\.\d*|,(?!\d{3}$)\d+)?|\.\d+)(e[+-]?\d+)?$/i.test(written)) {
    const shown = JSON.stringify(written.slice(0, 40));
    throw new Problem("invalid_rubric", `The weight ${shown} is not a plain number. Write it like 5 or -0.5.`, at);
  }
  return Number(written.replace(",", "."));
}

/** A weight under another name would otherwise pass for no weight, and a penalty would become a reward. */
function refuseMisspeltFields(fields: Fields, at: Path): void {
  const others = fields.all.filter(({ name }) => !knownNames.has(name));
  if (others.length === 0) return;
  const unweighted = !fields.find(...weightNames);
  const missing = [unweighted ? ["weight"] : [], fields.find("category") ? [] : ["category"]].flat();
  for (const { name, value } of others) {
    const strayNumber =
      unweighted &&
      isNumeric(value) &&
      !/(id|index|idx|number|order|position|row|item|#|^n[or]\.?|^column_1)$/.test(name);
    const meant = name === "rules" ? "rule" : strayNumber ? "weight" : nearest(name, missing);
    if (meant) throw new Problem("invalid_rubric", `"${name}" is not a field. Did you mean "${meant}"?`, [...at, name]);
  }
}

function isNumeric(value: unknown): boolean {
  return typeof value === "number" || (typeof value === "string" && /^\s*[-+−]?\d+([.,]\d+)?\s*$/.test(value));
}

/** RubricHub marks criteria that are the id of a checking function. A judge would take the id for prose. */
function refuseForeignRule(fields: Fields, text: string, at: Path): void {
  const tags = fields.value("tags");
  // Its plain `Rubrics` column has no such mark, only ids like "keywords:existence".
  const isRuleId = (isRecord(tags) && tags.verifier === "rule") || /^[a-z_]+:[a-z_\d]+$/.test(text);
  if (!isRuleId || fields.find("rule")) return;
  const id = text.slice(0, 100);
  throw new Problem(
    "invalid_rubric",
    `The rule "${id}" is not supported. Give the criterion a \`rule\`, or remove it.`,
    at,
  );
}

function categoryNamed(label: string): Category | undefined {
  const word = label
    .trim()
    .toLowerCase()
    .replace(/ criteri\w+$/, "");
  const category = nearest(word, categories);
  // Two letters swapped are a typo, but "options" and "importance" are other words.
  return category && (distance(word, category) < 2 || word.length === category.length) ? category : undefined;
}

/** RaR opens a description with "Essential Criteria:", now and then misspelt. */
function splitCategoryPrefix(text: string): { text: string; category?: Category } {
  const [prefix, word, noun] = /^\s*\**([a-z]{5,12}) ([a-z]{6,10})\**:\**/i.exec(text) ?? [];
  const category = word && noun && nearest(noun, ["criteria", "criterion"]) ? nearest(word, categories) : undefined;
  if (!category || !prefix) return { text };
  // A doubled prefix goes too, or reading the result again would change it.
  return { text: splitCategoryPrefix(text.slice(prefix.length)).text, category };
}

function readTags(value: unknown): unknown[] {
  if (value === undefined) return [];
  if (!isRecord(value))
    return [value].flat().filter((tag) => tag !== null && (typeof tag !== "string" || tag.trim() !== ""));
  return Object.entries(value).flatMap(([name, tag]) => (typeof tag === "string" && tag ? [`${name}:${tag}`] : []));
}

/** WritingBench describes a scale in fields named "1-2", "3-4" and so on. */
function readLevelColumns(fields: Fields): unknown {
  const bands = fields.all
    .filter(({ name, value }) => levelName.test(name) && typeof value === "string")
    .map(({ name, value: meaning }) => ({ bounds: name.split("-").map(Number), level: `${name}: ${meaning}` }))
    .sort((a, b) => Math.min(...a.bounds) - Math.min(...b.bounds));
  if (bands.length === 0) return undefined;
  const bounds = bands.flatMap((band) => band.bounds);
  return { min: Math.min(...bounds), max: Math.max(...bounds), levels: bands.map((band) => band.level) };
}
