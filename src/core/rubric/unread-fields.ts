import { type Path, Problem } from "../problem.ts";
import { isRecord } from "../validate.ts";
import type { Field } from "./fields.ts";

/** Matches a name in which one of these is a whole word. */
const anyWord = (words: string) => new RegExp(`(^|[^a-z])(${words.trim().replace(/\s+/g, "|")})([^a-z]|$)`);

/** Names that only identify, file or credit something. */
const label = anyWord(`
  u?u?ids? idx index key slug number num no nr order position row item # column_\\d+ name title tags? axis dimension
  section group theme topic subject domain skill difficulty language lang notes? comments? remarks? rationale
  explanation sources? citations? urls? links? authors? annotators? reviewers? reviewed owner created updated date
  version schema license origin meta metadata`);

/** Names that say how a whole rubric is scored. A dataset's other columns, such as `score`, may be about anything. */
const scoresRubric = anyWord(`
  thresholds? aggregat[a-z]+ normali[sz]e polarity invert(ed)? negated? veto scoring pass_criteria pass_mark
  passing_score penalties pitfalls (negative|positive|required)_(criteria|rubrics?) all_or_nothing`);

const scoresCriterion = anyWord(`
  pass(es|ing)? fail(s|ure)? verdicts? expect[a-z]* desired answer require[sd]? mandatory must should critical
  negative positive penalty bonus sign direction weights? points? scores? importance priority severity multiplier
  options scale levels? min max if unless when conditions? depends except[a-z]* applies enabled disabled`);

/** A value that throws a switch, whatever its field is called. */
const setting =
  /^\s*(y|n|x|yes|no|true|false|pass|fail|(un)?met|good|bad|positive|negative|penalty|pitfall|bonus|veto|required|mandatory|forbidden|present|absent|ordinal|nominal|[+-]|[-+−]?[\d.,]+)\s*$/i;

/** Settings that ask for what is done anyway. */
const usual: [name: RegExp, value: RegExp][] = [
  [/^(pass_criteria|verdict|expected(_answer|_verdict)?)$/, /^(yes|true|met|pass)$/i],
  [/^(is_)?(required|mandatory|critical|veto|negated?|negative|invert(ed)?)$/, /^(no|false)$/i],
  [/^(scale_)?type$/, /^binary$/i],
];

interface Name {
  scoresRubric: boolean;
  scores: boolean;
  /** A label whatever it holds, or one such as `type` that could hold a setting. */
  label?: "always" | "by value";
  usualValue?: RegExp;
}

/** An import meets the same few names millions of times. */
const seenNames = new Map<string, Name>();

function nameOf({ key }: Field): Name {
  const seen = seenNames.get(key);
  if (seen) return seen;
  // "passCriteria" as "pass_criteria".
  const words = key
    .trim()
    .replace(/([a-z])([A-Z])|[\s-]+/g, (_, before = "", after = "") => `${before}_${after}`)
    .toLowerCase();
  const name: Name = {
    scoresRubric: scoresRubric.test(words),
    scores: scoresRubric.test(words) || scoresCriterion.test(words),
    label: /(^|_)(type|kind|label|status)s?$/.test(words) ? "by value" : label.test(words) ? "always" : undefined,
    usualValue: usual.find(([names]) => names.test(words))?.[1],
  };
  if (seenNames.size < 1000 && key.length < 100) seenNames.set(key, name);
  return name;
}

function isIdle({ usualValue }: Name, value: unknown): boolean {
  if (typeof value === "object") return Object.values(value ?? {}).every((each) => each === null);
  const text = String(value).trim();
  return text === "" || (usualValue?.test(text) ?? false);
}

function isFreeText(value: unknown): boolean {
  return typeof value === "string" && !setting.test(value);
}

function isLabel({ scores, label }: Name, value: unknown): boolean {
  if (scores || label !== "by value") return !scores && label === "always";
  return Array.isArray(value) ? value.every(isFreeText) : isFreeText(value);
}

function refuse({ key, value }: Field, of: string, at: Path): never {
  const shown = isRecord(value) || Array.isArray(value) ? "" : `: ${JSON.stringify(value).slice(0, 40)}`;
  const instead =
    of === "criterion" ? "its text, its `weight` (negative for something bad) or a `scale`" : "the criteria";
  const advice = `Say it in ${instead}. If it is only a note, move it into \`metadata\`; a column of a file can be left out with --ignore-column.`;
  const detail = `"${key.slice(0, 100)}"${shown} is not supported, and could change what the ${of} means. ${advice}`;
  throw new Problem("invalid_rubric", detail, [...at, key]);
}

/** A field that nothing reads is refused, unless it is known to be harmless. */
export function refuseUnread(unread: Field[], of: "criterion" | "section" | "dimension" | "rubric", at: Path): void {
  for (const field of unread) {
    const name = nameOf(field);
    if (!isLabel(name, field.value) && !isIdle(name, field.value)) refuse(field, of, at);
  }
}

/** A row has columns for many purposes, so there only those that name a way of scoring are refused. */
export function refuseScoringColumns(columns: Field[], at: Path): void {
  for (const field of columns) {
    const name = nameOf(field);
    if (name.scoresRubric && !isIdle(name, field.value)) refuse(field, "rubric", at);
  }
}

/** Whether a sheet's cell is free text in a column that says nothing of scoring. The import's report names those. */
export function isRemark(field: Field): boolean {
  return !nameOf(field).scores && isFreeText(field.value);
}
