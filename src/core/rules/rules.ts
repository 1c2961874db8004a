import { RE2JS } from "re2js";
import { z } from "zod";
import { withSortedKeys } from "../hash.ts";
import { limits } from "../limits.ts";
import type { ToolCall } from "../transcript/conversation.ts";
import { composed, countCharacters } from "../transcript/conversation.ts";
import type { PolicyPart } from "../transcript/policy-part.ts";
import { writtenBy } from "../transcript/policy-part.ts";
import { isRecord, withoutNulls } from "../validate.ts";
import { isWithin } from "./amount.ts";
import { matchesCall } from "./call-match.ts";
import { finalNumber } from "./final-number.ts";

const ignoreCase = z.boolean().default(false);
const count = z.int().min(0).optional();

/** RE2 runs in linear time, so no pattern can hang the service on a policy's output. */
export function compilePattern(pattern: string, ignoringCase: boolean): RE2JS {
  return RE2JS.compile(pattern, ignoringCase ? RE2JS.CASE_INSENSITIVE : 0);
}

const pattern = z
  .string()
  .min(1)
  .max(limits.patternCharacters, { abort: true })
  .superRefine((source, context) => {
    try {
      compilePattern(source, false);
    } catch (error) {
      context.addIssue(`${(error as Error).message}. Patterns use RE2 syntax: no lookaround or backreferences.`);
    }
  });

/** `suspecting` is set for a criterion about something bad, which text that the policy may have forged can meet too. */
type Check = (part: PolicyPart, suspecting: boolean) => boolean;

function inText(test: (text: string) => boolean): Check {
  return ({ text, unverified }, suspecting) => test(text) || (suspecting && !!unverified && test(unverified.text));
}

interface RuleKind<Schema extends z.ZodObject> {
  schema: Schema;
  /** Called once, for all the answers of a group. */
  prepare(rule: z.output<Schema>): Check;
  /** Raised when the rule comes to decide otherwise, so that its stored verdicts lapse and the scorer changes. */
  revision?: number;
}

const kind = <Schema extends z.ZodObject>(entry: RuleKind<Schema>) => entry;
const wanted = { value: z.string().min(1), ignore_case: ignoreCase };

/** Arrow gives every row the keys of all, as nulls, and in an order of its own. Neither may change a rubric's id. */
function byName<Value extends z.ZodType>(value: Value) {
  const tidy = (given: unknown) => withoutNulls(isRecord(given) ? withSortedKeys(given) : given);
  return z.preprocess(tidy, z.record(z.string(), value)).optional();
}

const rules = [
  kind({
    schema: z.strictObject({ type: z.literal("exact"), ...wanted }),
    prepare:
      (rule) =>
      ({ text }) =>
        fold(text, rule.ignore_case) === fold(rule.value.trim(), rule.ignore_case),
  }),
  kind({
    schema: z.strictObject({ type: z.literal("contains"), ...wanted }),
    prepare: (rule) => inText((text) => fold(text, rule.ignore_case).includes(fold(rule.value, rule.ignore_case))),
  }),
  kind({
    schema: z.strictObject({ type: z.literal("number"), value: z.number(), tolerance: z.number().min(0).default(0) }),
    prepare:
      (rule) =>
      ({ text }) => {
        const amount = finalNumber(text);
        return amount !== undefined && isWithin(amount, rule.value, rule.tolerance);
      },
    revision: 2,
  }),
  kind({
    schema: z.strictObject({ type: z.literal("regex"), pattern, ignore_case: ignoreCase }),
    prepare(rule) {
      const compiled = compilePattern(rule.pattern, rule.ignore_case);
      return inText((text) => compiled.test(text));
    },
  }),
  kind({
    schema: z
      .strictObject({
        type: z.literal("length"),
        unit: z.enum(["characters", "words"]).default("characters"),
        min: count,
        max: count,
      })
      .refine(({ min, max }) => (min ?? max) !== undefined && (min ?? 0) <= (max ?? Number.POSITIVE_INFINITY), {
        error: "a length rule needs `min`, `max` or both, with `min` no larger than `max`.",
      }),
    prepare: (rule) => (part) => {
      const length = (rule.unit === "words" ? countWords : countCharacters)(writtenBy(part));
      return length >= (rule.min ?? 0) && length <= (rule.max ?? length);
    },
  }),
  kind({
    schema: z
      .strictObject({
        type: z.literal("tool_call"),
        name: z.string().min(1).optional().describe("Any tool, if left out."),
        arguments: byName(z.unknown()).describe("Values that these arguments must have."),
        patterns: byName(pattern).describe("What these arguments must match, in RE2 syntax."),
        min: count.describe("1, unless there is a `max`."),
        max: count.describe("0 for never."),
      })
      .refine(({ min = 0, max = min }) => min <= max, { error: "`min` must be no larger than `max`." }),
    prepare({ name, arguments: values = {}, patterns = {}, max, min = max === undefined ? 1 : 0 }) {
      const compiled = Object.entries(patterns).map(([key, source]) => [key, compilePattern(source, false)] as const);
      const count = (calls: ToolCall[] = []) =>
        calls.filter((call) => matchesCall(call, name, values, compiled)).length;
      return ({ calls, unverified }, suspecting) => {
        const fewest = count(calls);
        const most = fewest + count(unverified?.calls);
        // A call in unverified text counts whichever way is worse for the policy.
        const [low, high] = suspecting ? [most, fewest] : [fewest, most];
        return low >= min && high <= (max ?? high);
      };
    },
  }),
];

type RuleSchema = (typeof rules)[number]["schema"];

export const ruleSchema = z
  .discriminatedUnion("type", rules.map(({ schema }) => schema) as [RuleSchema, ...RuleSchema[]])
  .meta({ id: "Rule", description: "Decides a criterion by program, with no judge call." });
export type Rule = z.infer<typeof ruleSchema>;

const byType = new Map(rules.map((each) => [each.schema.shape.type.value, each as RuleKind<z.ZodObject>]));

export const ruleRevisions = Object.fromEntries(
  [...byType].flatMap(([type, { revision }]) => (revision ? [[type, revision]] : [])),
);

export function ruleCheck(rule: Rule): Check {
  return (byType.get(rule.type) as RuleKind<z.ZodObject>).prepare(rule);
}

function fold(text: string, ignoringCase: boolean): string {
  const normal = composed(text);
  return ignoringCase ? normal.toLowerCase() : normal;
}

/** Runs between spaces, as word counters count; Chinese and Japanese have none, so each character is a word. */
function countWords(text: string): number {
  return (
    text.match(/[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]|[^\s\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]+/gu)?.filter(isWord).length ??
    0
  );
}

function isWord(run: string): boolean {
  return /[\p{L}\p{N}]/u.test(run);
}
