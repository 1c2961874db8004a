import { parse, stringify } from "lossless-json";
import { limits } from "../limits.ts";
import { isRecord } from "../validate.ts";
import type { ToolCall } from "./conversation.ts";

/** Arguments are kept as compact JSON, so that a call reads the same in every format. Anything else is kept as it is. */
export function toolCall(name: string, given: unknown, id?: unknown): ToolCall {
  const text = typeof given === "string" ? compact(given) : (stringify(given ?? {}) ?? "{}");
  return {
    ...(typeof id === "string" && { id }),
    type: "function",
    function: { name: name.toWellFormed(), arguments: text.toWellFormed() },
  };
}

const stringOr = (other: RegExp) => new RegExp(`"[^"\\\\]*(?:\\\\.[^"\\\\]*)*"|${other.source}`, "g");
const stringOrSpace = stringOr(/\s+/);
const stringOrNaN = stringOr(/NaN|-?Infinity/);

/** Tools are mostly called from Python, whose JSON has these numbers too. */
function withoutNaN(text: string): string {
  return /NaN|Infinity/.test(text)
    ? text.replace(stringOrNaN, (token) => (token[0] === '"' ? token : `"${token}"`))
    : text;
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(withoutNaN(text));
  } catch {
    return undefined;
  }
}

/** It works on the text, since parsing would round long numbers and lose a key that is given twice. */
function compact(text: string): string {
  if (text.length > limits.responseCharacters || parseJson(text) === undefined) return text;
  return text.replace(stringOrSpace, (token) => (token.startsWith('"') ? JSON.stringify(JSON.parse(token)) : ""));
}

/** Reads what stands between a call's markers. Undefined where that is no call. */
export type CallSyntax = (body: string) => ToolCall[] | undefined;

/** `{"name": …, "arguments": …}`, or a list of them. Of a key given twice the last counts, as it does for the tool. */
export const asJson: CallSyntax = (body) => {
  try {
    const entries = [parse(withoutNaN(body), null, { onDuplicateKey: ({ newValue }) => newValue })].flat();
    const calls = entries.flatMap((entry) =>
      isRecord(entry) && typeof entry.name === "string"
        ? toolCall(entry.name, entry.arguments ?? entry.parameters, String(entry.id ?? "").match(/^\w{9}$/)?.[0])
        : [],
    );
    return calls.length > 0 ? calls : undefined;
  } catch {
    return undefined;
  }
};

/** A name, and then each argument in tags of its own. */
function asTags(name: RegExp, opening: RegExp, closing: string): CallSyntax {
  return (body) => {
    const tool = name.exec(body)?.[1];
    if (!tool) return undefined;
    const entries = body.split(closing).flatMap((entry) => {
      const found = opening.exec(entry);
      const value = entry.slice((found?.index ?? 0) + (found?.[0].length ?? 0)).replace(/^\n|\n$/g, "");
      const parsed = parseJson(value);
      const isText = parsed === undefined || typeof parsed === "string" || found?.[0].includes('string="true"');
      return found ? `${JSON.stringify(found[1])}:${isText ? JSON.stringify(value) : value}` : [];
    });
    return [toolCall(tool, `{${entries.join(",")}}`)];
  };
}

export const asQwenTags = asTags(/^\s*<function=([^<>\n]{1,128})>/, /<parameter=([^<>\n]{1,128})>/, "</parameter>");
export const asGlmTags = asTags(
  /^([\w.-]{1,128})\s*<arg_key>/,
  /<arg_key>([^<>\n]{1,128})<\/arg_key>\s{0,8}<arg_value>/,
  "</arg_value>",
);
export const asDeepSeekTags = asTags(
  /^name="([^"\n]{1,128})">/,
  /<｜DSML｜ ?parameter name="([^"\n]{1,128})"(?: string="(?:true|false)")?>/,
  "</｜DSML｜",
);

/** A name that `head` captures, and then the arguments as they are. */
export function afterName(head: RegExp, clean = (rest: string) => rest): CallSyntax {
  return (body) => {
    const found = head.exec(body);
    return found ? [toolCall(found[1] as string, clean(body.slice(found[0].length).trim()), found[2])] : undefined;
  };
}

/** Gemma quotes text with a token of its own, and leaves keys bare. */
export function gemmaToJson(text: string): string {
  return text
    .split('<|"|>')
    .map((piece, index) => (index % 2 ? JSON.stringify(piece) : piece.replace(/([{,])([\w-]{1,128}):/g, '$1"$2":')))
    .join("");
}

const syntaxWords = "name arguments parameters parameter function type id call json string true false DSML";
const markerWords = "arg_key arg_value tool sep CALL_ID ARGS";

function wordsIn(text: string): string[] {
  const plain = text
    .replace(/\\u([\da-f]{4})/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))
    .replace(/\\+[nrtbf]?/g, " ");
  return plain.match(/[\p{L}\p{N}_]+/gu) ?? [];
}

/** A policy could otherwise hide words from the judge in a call, beside its name and arguments. */
export function keepsEveryWord(body: string, calls: ToolCall[]): boolean {
  const kept = calls.map(({ id = "", function: call }) => `${id} ${call.name} ${call.arguments}`);
  const known = new Set(wordsIn([syntaxWords, markerWords, ...kept].join(" ")));
  return wordsIn(body).every((word) => known.has(word));
}
