import { parse } from "lossless-json";
import { anyClosing } from "../core/transcript/thinking-markers.ts";
import { isRecord } from "../core/validate.ts";
import type { Reading } from "./reading.ts";
import { withoutThinking } from "./thinking.ts";

/** JSON Schema for an object with exactly these properties, as strict modes demand. */
export function objectSchema(properties: Record<string, object>): object {
  return { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
}

/** JSON Schema for a reply with one entry for each numbered item. */
export function keyedSchema(entries: object[]): object {
  return objectSchema(Object.fromEntries(entries.map((entry, index) => [index + 1, entry])));
}

export function integersSchema(min: number, max: number): object {
  return { type: "integer", enum: Array.from({ length: max - min + 1 }, (_, step) => min + step) };
}

/**
 * The one JSON object in a reply. Nothing is repaired but stray backslashes, since a repair could invent a verdict.
 * Prose around the object is refused when the judged text has verdicts of its own, which the prose may be quoting.
 */
export function readJsonObject(reply: string, judgedText = ""): Reading<Record<string, unknown>> {
  // The usual reply has nothing around it that could be a quote, and the judged text is long to search.
  const isBare = reply.startsWith("{") && reply.endsWith("}") && !anyClosing.test(reply);
  const mayQuote = !isBare && mimicsVerdicts(judgedText);
  const text = withoutThinking(reply.trim(), mayQuote ? judgedText : "");
  const start = text.indexOf("{");
  const end = text.lastIndexOf("}") + 1;
  const around = `${text.slice(0, start)}${text.slice(end)}`.replace(/```(json)?/gi, "").trim();
  if (start < 0 || end <= start || /[[\]{}]/.test(around) || (around !== "" && mayQuote)) {
    return { complaint: "It must be one JSON object and nothing else." };
  }
  try {
    // Unlike JSON.parse, this refuses a key that is given twice with different values.
    const value = parse(escapeStrayBackslashes(text.slice(start, end)), null, Number);
    return isRecord(value) ? { value } : { complaint: "It must be a JSON object." };
  } catch (error) {
    return { complaint: `It is not valid JSON: ${(error as Error).message.slice(0, 200)}.` };
  }
}

/** An entry of a reply, in any spelling that JSON reads as one. */
const verdictShape =
  /(\{\s*\\?["']?|,\s*")(\d|\\u003\d){1,3}\\?["']?\s*:\s*(\{|\\?["']?([a-z]{0,4}\\u00|true|false|yes|no|-?\d{1,3}\b|-?[\d.]+e))/i;

export function mimicsVerdicts(text: string): boolean {
  return verdictShape.test(text);
}

function escapeStrayBackslashes(json: string): string {
  return json.replace(/\\(["\\/bfnrt]|u[0-9a-fA-F]{4})?/g, (whole, legal) => (legal ? whole : "\\\\"));
}

/** The entries of a reply keyed 1 to `count`, in that order, whatever order they came in. */
export function readKeyed(reply: Record<string, unknown>, count: number): Reading<unknown[]> {
  const keys = Array.from({ length: count }, (_, index) => String(index + 1));
  const missing = keys.filter((key) => !Object.hasOwn(reply, key));
  if (missing.length > 0) return { complaint: `It has no entry for item ${missing.join(", ")}.` };
  if (Object.keys(reply).length > count) return { complaint: `Its keys must be exactly the numbers 1 to ${count}.` };
  return { value: keys.map((key) => reply[key]) };
}
