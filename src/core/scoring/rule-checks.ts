import { compilePattern, type Rule } from "../rubric/rule.ts";
import { countCharacters } from "../transcript/answer.ts";
import { composed } from "../transcript/conversation.ts";
import { isWithin } from "./amount.ts";
import { finalNumber } from "./final-number.ts";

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
      return (answer) => {
        const amount = finalNumber(answer);
        return amount !== undefined && isWithin(amount, rule.value, rule.tolerance);
      };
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
