import { closest, distance } from "fastest-levenshtein";
import { z } from "zod";
import { type Path, Problem, type ProblemCode } from "./problem.ts";

/** Parses a value, or throws a Problem that points at the first bad field and says what it should be. */
export function validate<T>(schema: z.ZodType<T>, value: unknown, code: ProblemCode, at: Path = []): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  // Parsing with our own messages is slower, so only bad input pays for it.
  const issue = deepest(schema.safeParse(value, { error: explain }).error?.issues[0] as z.core.$ZodIssue);
  const path = [...at, ...issue.path, ...(issue.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [])];
  const detail = path.length > 0 ? `${z.core.toDotPath(path)}: ${issue.message}` : issue.message;
  const isPastLimit = issue.code === "too_big" && issue.origin in units && code !== "not_configured";
  throw new Problem(isPastLimit ? "too_large" : code, detail, path);
}

const units: Record<string, string> = { array: "items", string: "characters" };

/** Of a union's alternatives, the one that the value got furthest into says what is wrong with it. */
function deepest(issue: z.core.$ZodIssue): z.core.$ZodIssue {
  if (issue.code === "invalid_key") return { ...issue, message: issue.issues[0]?.message ?? issue.message };
  if (issue.code !== "invalid_union") return issue;
  const [inner] = issue.errors
    .flatMap((issues) => issues.slice(0, 1).map(deepest))
    .filter((each) => each.path.length > 0 || each.code !== "invalid_type")
    .sort((a, b) => b.path.length - a.path.length);
  return inner ? { ...inner, path: [...issue.path, ...inner.path] } : issue;
}

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return "is required.";
  if (issue.code === "unrecognized_keys") {
    const known = issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape) : [];
    return `is not a known field. ${advise(issue.keys[0], known)}`;
  }
  if (issue.code === "invalid_value") return `is not a known value. ${advise(issue.input, issue.values.map(String))}`;
  if (issue.code === "too_big" && issue.origin in units) return `may hold ${issue.maximum} ${units[issue.origin]}.`;
  if (issue.code === "too_small" && issue.origin in units && issue.minimum === 1) return "is empty.";
  return undefined;
}

/** Says which known word was meant, or lists them all. */
export function advise(given: unknown, known: readonly string[]): string {
  const meant = typeof given === "string" ? nearest(given, known) : undefined;
  return meant ? `Did you mean "${meant}"?` : `Use one of: ${known.join(", ")}.`;
}

/** The known word that this one is at most two typos from. */
export function nearest<Word extends string>(word: string, known: readonly Word[]): Word | undefined {
  if (known.length === 0 || word.length > 64) return undefined;
  const candidate = closest(word.toLowerCase(), known) as Word;
  return distance(word.toLowerCase(), candidate) <= 2 ? candidate : undefined;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function withoutNulls(value: unknown): unknown {
  return isRecord(value) ? Object.fromEntries(Object.entries(value).filter(([, each]) => each !== null)) : value;
}
