import { type Amount, readAmount } from "./amount.ts";

type Rewrite = [RegExp, string | ((match: string, ...groups: string[]) => string)];

const longestMaths = 400;
const longestProse = 4000;

/** The last box if there is one, and it must hold a number alone; or else the last number. Listing many earns nothing. */
export function finalNumber(answer: string): Amount | undefined {
  const box = lastBox(answer);
  return readAmount(box === undefined ? lastInProse(answer) : insideBox(box));
}

/** A box that never closes holds nothing, since its number may have been cut short. */
function lastBox(text: string): string | undefined {
  let start: number | undefined;
  for (const match of text.matchAll(/\\(?:boxed|fbox|framebox)\s*\{/g)) start = match.index + match[0].length;
  if (start === undefined) return undefined;
  for (let end = start, depth = 1; end < start + longestMaths; end++) {
    depth += Number(text[end] === "{") - Number(text[end] === "}");
    if (depth === 0) return text.slice(start, end);
  }
  return "";
}

function insideBox(box: string): string {
  // In maths, the m of 2m is a variable.
  if (/(?:[\d}]|\\pi )[a-df-z]\s*$/i.test(box)) return "";
  const text = rewrite(box.replace(/\s/g, " "), notation).trim();
  const value = text.replace(/^(?!\\not)(?:[\\\p{L}][\p{L} ]*(?:_\w+)?(?:\(\w+\))? ?)?[=:]|\.$/gu, "");
  const unit =
    value.match(/(?<=[\d})]|\\pi) *[ /](?=.*\p{L}{3})[\p{L} ./()'-]+(?:\^\{-?\d\})?$|\p{sc=Han}+$/u)?.[0] ?? "";
  return notUnit.test(unit) ? "" : value.slice(0, value.length - unit.length);
}

/** The whole stretch of maths around the last digit, so that a part is never taken for it. */
function lastInProse(text: string): string {
  const stretches = rewrite(withoutListNumbers(aroundLastDigit(text)), [...markup, ...notation, ...prose]).split("\n");
  const last = stretches.findLast((stretch) => /\d|\\pi\b/.test(stretch)) ?? "";
  if (last.length > longestMaths || /^ *\+ /.test(last)) return "";
  const trimmed = last.replace(/^ *- +|^[ )\]]+|[ ([-]+$/g, "").replace(/^\[+([^[\]]*)\]+$/, "$1");
  // A bracket whose partner is among the words around the number.
  if (!/[([{]/.test(trimmed)) return trimmed.replace(/[ )\]}]+$/, "");
  return /[)\]]/.test(trimmed) ? trimmed : trimmed.replace(/^[([]+/, "");
}

/** Bounds the work on a long answer. The "@" spoils a number that the cut went through. */
function aroundLastDigit(text: string): string {
  const end = /^.*(?:[\d０-９¹²³¼-¾⁰-₉⅐-⅞π]|\bpi\b)/s.exec(text)?.[0].length ?? 0;
  const start = Math.max(0, end - longestProse);
  return (start > 0 ? "@" : "") + text.slice(start, end + longestMaths);
}

/** "42. That is all" is an answer; it takes a neighbour to make a list. */
function withoutListNumbers(text: string): string {
  const marker = /^[ \t#*]{0,8}(?:Step |\()?(\d{1,3})[.):]\*{0,2} (?=.)/gm;
  const numbers = new Set(Array.from(text.matchAll(marker), (match) => Number(match[1])));
  return text.replace(marker, (match, number) => (numbers.has(number - 1) || numbers.has(+number + 1) ? "" : match));
}

function rewrite(text: string, rewrites: Rewrite[]): string {
  return rewrites.reduce((result, [pattern, replacement]) => result.replace(pattern, replacement as string), text);
}

/** Words after a number that change it or hedge it. */
const notUnit =
  /\b(?:or|and|to|not|than|least|most|more|less|fewer|above|below|over|under|maybe|plus|squared|cubed|factorial|dozen|half|halves|thirds|(?:four|fif|six|seven|eigh|nin|ten|hundred|thousand)ths)\b|或|以[上下]/i;
const unitSymbol =
  "(?:[kdcmnμ]?[mgsL]|[kM]?(?:Hz|Pa|[JNVW])|[AKΩh]|ml|mol|min|sec|hrs?|[ap]m|eV|ft|yd|mi|in|lbs?|oz|mph|[KMGT]B)";
const unitPower = String.raw`(?:\^\{-?\d\})?`;
const powersOfTen: Record<string, number> = {
  hundred: 2,
  百: 2,
  thousand: 3,
  千: 3,
  万: 4,
  million: 6,
  亿: 8,
  billion: 9,
  trillion: 12,
};
const scaleWord = /(?:hundred|thousand|[mb]illion|trillion)\b|[百千万亿](?![米克瓦])/gi;
/** A number that names something is not the start of "12 000" or "2 1/2". */
const startOfNumber = String.raw`(?=\d)(?<![\w.^/]|\d,|\b(?:step|part|day|page|item|case|chapter|question|figure|table) )`;

const markup: Rewrite[] = [
  [/<sup>([^<]{1,9})<\/sup>/g, "^{$1}"],
  [/<\/?[a-z_]+>|^ {0,8}(?:> |[-+*] )|[-=]>/gim, "\n"],
  // Between maths delimiters, "!", "," and a lone letter are maths.
  [
    /\\\([^\n]{1,200}?\\\)|\\\[[\s\S]{1,200}?\\\]|\$\$[^$]{1,200}\$\$|(?<!\\)\$(?! )[^$\n]{1,200}(?<![ \\])\$(?!\d)/g,
    (maths) =>
      maths
        .replace(/\s+/g, " ")
        .replace(/(?<=[,-]) |(?<=[\d}]|pi) (?=[a-z]\b)/g, "")
        .replace(/(?<!\\)!(?!=)/g, "@"),
  ],
];

/** Brings the many ways to write a number to plain LaTeX, less formatting, currency and unit symbols. */
const notation: Rewrite[] = [
  [/[⁺⁻]?[⁰¹²³⁴-⁹]+(?:⁄[₀-₉]+)?/g, (raised) => (raised.includes("⁄") ? ` ${raised}` : `^{${raised}}`)],
  [/[¼-¾⅐-⅞]/g, " $&"],
  [/(?<=\p{L})[₀-₉]+/gu, ""],
  [/[！-～⁺⁻⁰¹²³⁴-⁹₀-₉¼-¾⅐-⅞µ℃℉]+/g, (forms) => forms.replaceAll("，", ", ").normalize("NFKC")],
  [/[−–‐‑‒﹣]/g, "-"],
  [/[⁄∕÷]|\\div\b/g, "/"],
  [/\\(?:approx|simeq)(?![a-z])|≈/g, "="],
  [/\\(?:left|right|[bB]igg?[lr]?|displaystyle|boxed|bf|rm)(?![a-z])|\\(?:text)?color\{\w+\}|\\!|\u200b/g, ""],
  [/\\(?:begin|end)\{(?:align|aligned|equation|gather)\*?\}|\\[[\]]|\$\$/g, " "],
  [/\\[()]|(?:\bUS)?\\?\p{Sc}|\\(?:pounds|euro)\b/gu, ""],
  [/\{,\}/g, ","],
  [/(?<=\.\d{3})(?:(?:\\,|[\u2009\u202f])\d{1,3})+/g, (groups) => groups.replace(/\D/g, "")],
  [/(?<=\d)~(?=\d{1,2}\b)/g, "-"],
  [/(?:\\[ ,;:]|\\q?quad\b|~|[^\S\n])+/g, " "],
  [/\\(?:text(?:bf|it)|math(?:bf|it|sf)|boldsymbol|bm|underline)\{((?:[^{}]|\{[^{}]{0,40}\}){0,200})\}/g, "$1"],
  [/\\mu\b ?(?:\\(?:text|mathrm)\{(\w+)\})?/g, "μ$1"],
  [/\\Omega\b/g, "Ω"],
  // Short letters are a unit only when set as text.
  [
    /(?<=[\d}] ?|\\pi ?)\\(?:text|mathrm)\{(?! ?(?:[eix]\b|or|to|pi))(?:[ /]?[a-z]{1,2}\b){1,3}\}(?:\^\d)?(?= ?(?:$|[.,\n]))/gi,
    " ",
  ],
  [/\\(?:text(?:rm|normal)?|mathrm|mbox)\{((?:[^{}]|\{[^{}]{0,40}\}){0,200})\}/g, (_, text) => spaced(text)],
  [/(?<=[\d)]|\b[a-z])\*\*(?=-?\d)/g, "^"],
  [
    /(?<=[\d)}]|\b[a-z]|pi)( ?)\*\1(?=[-\d(\\]|(?:[a-z]|pi|sqrt)\b)|(?<=\d) ?x ?(?=\d)|[×·⋅]|\\cdot(?![a-z])/g,
    "\\times ",
  ],
  [/_\{[^{}]{0,40}\}/g, "_n"],
  [/[*`]+|(?<![\w}])_+|(?<!_)_+(?![\w\\])/g, ""],
  [
    /(?<![\\a-z])(?:pi|sqrt|ln|log|exp|sin|cos|tan)(?=\b ?[(\d])|(?<=[\d/]|\d |\\times )pi\b|(?<!\\)\bpi(?=\/)/g,
    "\\$&",
  ],
  [/π/g, "\\pi "],
  [/√|\bsquare root of /g, "\\sqrt "],
  [/∛|\bcube root of /g, "\\sqrt[3] "],
  [/\b(?:negative|minus) (?=[\d\\])/gi, "-"],
  [/ {2,}/g, " "],
  // LaTeX would give only the 1 of 10^12 to the exponent.
  [/(\^|\\sqrt(?:\[3\])?) ?(?:([-+]?\d+(?:\.\d+)?)|\(([^()]{1,40})\))/g, "$1{$2$3}"],
  [new RegExp(String.raw`${startOfNumber}[1-9]\d{0,2}([,_' ])\d{3}(?:\1\d{3}){0,60}(?!,?\d)`, "gi"), digitsOf],
  [new RegExp(String.raw`${startOfNumber}(\d+) (\d+)/(\d+)`, "gi"), "$1\\frac{$2}{$3}"],
  [new RegExp(String.raw`(?<=[\d}])(?: ?(?:${scaleWord.source})){1,3}`, "gi"), scaleOf],
  [/(?<=\d)E(?=[-+]?\d)/g, "e"],
  [/\\[dtc]?frac ?(\d) ?(\d)/g, "\\frac{$1}{$2}"],
  [/\\?%|(?:\^\{?\\circ\}?|°|\\degree)(?: ?[CF]\b)?|(?<=\d)(?:st|nd|rd|th)\b/g, " "],
  [
    new RegExp(
      String.raw`(?<=[\d}]|\\pi) ?${unitSymbol}\b${unitPower}(?: ?(?:/|\\times)? ?${unitSymbol}\b${unitPower}){0,4}`,
      "g",
    ),
    " ",
  ],
];

/** Ends a line at everything that is not maths. An "@" makes the maths around it unreadable. */
const prose: Rewrite[] = [
  [
    /(?<=\d) (?:times|plus|plus or|divided by|out of) (?=-?\d)|(?<=\d) (?=squared|cubed|factorial|dozen|and a half|thirds)/g,
    "@",
  ],
  [/\|(?=-)|(?<=\\log_\w{1,9}) /g, "@"],
  [/(\d ?[a-zA-Z]{3,20})\^\{-?\d\}/g, "$1"],
  [/(?<=[([{]-?[\d.]{1,20},) (?=-?[\d.]{1,20}[,)\]}])/g, ""],
  [/(?<=\d)(?=[a-zA-Z]{4})/g, " "],
  [/(?<=[=:] ?-|\bis -) /g, ""],
  // Words, with the digits of names such as H2O, GPT-4 and x_1.
  [/(?:\/(?=[a-z]{3})|(?<![\\\w]))(?:[a-zA-Z]{2}|[A-Z]\d|[a-zA-Z]_)\w*(?:-\d+(?:\.\d+)?)?(?!\w|\+\d)/g, "\n"],
  [/(?<![\\\w]|[-+/^<>] ?)[a-zA-Z](?![\w(]| ?[-+/^<>\\])|(?![a-zA-Zα-ω])\p{L}/gu, "\n"],
  [/(?<![<>!]|\\not)=|(?<!\d ?):|:(?! ?\d)|[,.!](?![\d.])|(?<![\d.])\.{2,}|(?<=\n)[,.](?=\d)/g, "\n"],
  [
    /[;?"'“”‘’«»—#&。、•→⇒]|(?![0-9])\p{Emoji}|✓|\ufe0f|\\\\|\\(?:Rightarrow|implies|therefore|checkmark|blacksquare)|(?<!\S)\||\|(?!\S)/gu,
    "\n",
  ],
  [/(?<=[\d)]) +(?=\.?\d|[([])/g, "\n"],
];

/** Text is set apart from the number before it, unless it is a number itself, or a constant such as e. */
function spaced(text: string): string {
  return /^\p{L}/u.test(text) && !/^[ei]$/.test(text) ? ` ${text}` : text;
}

function scaleOf(words: string): string {
  const powers = Array.from(words.toLowerCase().matchAll(scaleWord), ([word]) => powersOfTen[word] ?? 0);
  return `\\times 10^{${powers.reduce((sum, power) => sum + power)}}`;
}

function digitsOf(grouped: string): string {
  return grouped.replace(/\D/g, "");
}
