import { composed } from "../rubric/conversation.ts";
import { compilePattern, type Rule } from "../rubric/rule.ts";
import { countCharacters } from "./answer.ts";

/** Prepares a rule once, for all the answers of a group. */
export function ruleCheck(rule: Rule): (answer: string) => boolean {
  switch (rule.type) {
    case "exact":
      return (answer) => fold(answer, rule.ignore_case) === fold(rule.value.trim(), rule.ignore_case);
    case "contains":
      return (answer) => fold(answer, rule.ignore_case).includes(fold(rule.value, rule.ignore_case));
    case "regex": {
      const pattern = compilePattern(rule.pattern, rule.ignore_case);
      return (answer) => pattern.test(answer);
    }
    case "number":
      // The slack keeps 0.4 within 0.1 of 0.3, which binary fractions would not.
      return (answer) => Math.abs(finalNumber(answer) - rule.value) <= rule.tolerance * (1 + 1e-9);
    case "length":
      return (answer) => {
        const length = rule.unit === "words" ? countWords(answer) : countCharacters(answer);
        return length >= (rule.min ?? 0) && length <= (rule.max ?? length);
      };
  }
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

const writtenNumber =
  /(?<![\w.^])[-−]?\$?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?=\.\d))(?:\.\d+)?(?:e[-+]?\d+)?(?:\/\d+)?/gi;

/** The last box if there is one, and it must hold a number alone; or else the last number. Listing many earns nothing. */
function finalNumber(answer: string): number {
  const plain = answer
    .replace(/\\[dt]?frac\{(-?\d+)\}\{(\d+)\}/g, "$1/$2")
    .replace(/\{,\}|(?<=\d)\\[,!]|(?<=\d,)\\!/g, "");
  const boxed = lastBox(plain);
  const written = (boxed ?? plain).match(writtenNumber)?.at(-1);
  if (written === undefined || (boxed ?? written) !== written) return Number.NaN;
  const [numerator, denominator = 1] = written.replace(/[,$]/g, "").replace("−", "-").split("/");
  return Number(numerator) / Number(denominator);
}

/** What the last `\boxed{…}` holds, less its formatting, a leading "x =" and a trailing unit. */
function lastBox(text: string): string | undefined {
  const opening = text.lastIndexOf("\\boxed{");
  if (opening < 0) return undefined;
  const inside = text.slice(opening + "\\boxed{".length).slice(0, 200);
  let end = 0;
  for (let depth = 1; end < inside.length; end++) {
    depth += Number(inside[end] === "{") - Number(inside[end] === "}");
    if (depth === 0) break;
  }
  return inside
    .slice(0, end)
    .replace(/\\[ ,;!$]|[\s$~]/g, "")
    .replace(/(?<=\d)(\\(text|mathrm)\{[^{}\d]*\}(\^\d)?|\\?%|\^\{?\\circ\}?|°)$/, "")
    .replace(/\\(?:text|math)[a-z]*\{([^{}]*)\}/g, "$1")
    .replace(/^[a-z]=/i, "");
}
