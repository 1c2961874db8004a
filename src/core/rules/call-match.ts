import { isDeepStrictEqual } from "node:util";
import type { RE2JS } from "re2js";
import type { ToolCall } from "../transcript/conversation.ts";
import { parseJson } from "../transcript/tool-calls.ts";
import { isRecord } from "../validate.ts";

/** Some templates do not tell the number 2 from the text "2", so neither does this. */
export function matchesCall(
  { function: call }: ToolCall,
  name: string | undefined,
  values: Record<string, unknown>,
  patterns: (readonly [string, RE2JS])[],
): boolean {
  if (name !== undefined && call.name !== name) return false;
  const parsed = parseJson(call.arguments);
  const given = new Map(isRecord(parsed) ? Object.entries(parsed) : []);
  const asText = (value: unknown) => {
    try {
      return typeof value === "string" ? value : JSON.stringify(value);
    } catch {
      // A policy can nest an argument too deep to be written out again.
      return call.arguments;
    }
  };
  const isEqual = ([key, value]: [string, unknown]) =>
    isDeepStrictEqual(given.get(key), value) || asText(given.get(key)) === asText(value);
  const isMatch = ([key, pattern]: (typeof patterns)[number]) =>
    // Arguments that are code, not JSON, are searched whole.
    isRecord(parsed) ? given.has(key) && pattern.test(asText(given.get(key))) : pattern.test(call.arguments);
  return Object.entries(values).every(isEqual) && patterns.every(isMatch);
}
