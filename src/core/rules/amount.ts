import { parse } from "@cortex-js/compute-engine/latex-syntax";

/** A fraction with a positive bottom. It is exact unless a root, π or e went into it. */
export interface Amount {
  top: bigint;
  bottom: bigint;
  exact: boolean;
}

const longestLatex = 200;
const largestExponent = 400;
/** The parser tries each bracket in several ways, so its time is exponential in their number. */
const mostBrackets = 4;
/** The parser sees nothing else: it takes exponential time on a run of "|", and reads "%" as a comment. */
const numberLatex = /^(?:[-+/^.()e\d{} ]|\\sqrt\[\d+\]|\\(?:[dtc]?frac|sqrt|pi|times|overline)(?![a-z]))+$/;

/** The value of LaTeX that states one number. Arithmetic left undone, such as 17 × 23, states none. */
export function readAmount(latex: string): Amount | undefined {
  if (latex.length > longestLatex || !numberLatex.test(latex)) return undefined;
  if ((latex.match(/[([]/g)?.length ?? 0) > mostBrackets) return undefined;
  // The parser would take 1/2 × 10^3 for 1/2000.
  const tight = latex.trim().replace(/^(-?[\d.]+) ?\/ ?([\d.]+) ?(?=\\times)/, "\\frac{$1}{$2}");
  // It would also join "2 3" into 23, divide a date, and repeat the 2 of 1.5(2).
  if (/[\d.] +[\d.]|[-+] *[-+]|\/[\d ]+\/|\.\d*\(/.test(tight)) return undefined;
  try {
    return evaluate(parse(tight));
  } catch {
    return undefined;
  }
}

export function isWithin(amount: Amount, value: number, tolerance: number): boolean {
  // A whole value has no rounding to forgive, however large it is.
  const residue = amount.exact && Number.isInteger(value) ? 0 : Math.abs(value) * 4 * Number.EPSILON;
  const limit = add(decimal(String(tolerance)), decimal(String(residue)));
  // Past 2^53 a double stands both for the digits that it prints (6.02e23) and for those that it holds (2^64).
  const targets = [decimal(String(value)), ...(Number.isInteger(value) ? [whole(BigInt(value))] : [])];
  return targets.some((target) => {
    const { top, bottom } = add(amount, negate(target));
    return (top < 0n ? -top : top) * limit.bottom <= limit.top * bottom;
  });
}

/** Walks the parser's MathJSON, and throws at anything that is not a finished number. */
function evaluate(node: unknown): Amount {
  if (typeof node === "number") return decimal(String(node));
  if (node === "Pi") return irrational(Math.PI);
  if (node === "e") return irrational(Math.E);
  if (!Array.isArray(node)) return decimal((node as { num: string }).num);
  const [operator, ...operands] = node;
  const parts = operands.map(evaluate);
  const [first, second] = parts as [Amount, Amount];
  switch (operator) {
    case "Delimiter":
      return first;
    case "Negate":
      return negate(first);
    case "Divide":
      return divide(first, second);
    case "Sqrt":
      return irrational(Math.sqrt(approximate(first)));
    case "Root": {
      const [base, degree] = [approximate(first), approximate(second)];
      return irrational(base < 0 && degree % 2 === 1 ? -((-base) ** (1 / degree)) : base ** (1 / degree));
    }
    case "Power":
      if (operands[0] === 10 && second.bottom === 1n) return decimal(`1e${second.top}`);
      demand(!first.exact || second.top % second.bottom !== 0n);
      return irrational(approximate(first) ** approximate(second));
    case "Add":
      return combine(parts, add);
    case "Subtract":
      return combine([first, negate(second)], add);
    case "InvisibleOperator":
      return isMixed(operands) ? mixed(first, second, operands[0][0] === "Negate") : combine(parts, multiply);
    case "Multiply":
      return operands.length === 2 && operands[1][0] === "Power" && operands[1][1] === 10
        ? multiply(first, second)
        : combine(parts, multiply);
    default:
      throw new RangeError("Not a number");
  }
}

/** 1 + √5 and 2π can be written no shorter, unlike a sum or product with two plain numbers in it. */
function combine(parts: Amount[], operation: (a: Amount, b: Amount) => Amount): Amount {
  demand(parts.filter(({ exact }) => exact).length <= 1);
  return irrational(approximate(parts.reduce(operation)));
}

function isMixed(operands: unknown[]): boolean {
  return /^\[(?:\d+|\["Negate",\d+\]),\["Divide",\d+,\d+\]\]$/.test(JSON.stringify(operands));
}

function mixed(units: Amount, fraction: Amount, negative: boolean): Amount {
  demand(fraction.top < fraction.bottom);
  return add(units, negative ? negate(fraction) : fraction);
}

/** A result with few digits was no irrational but work left undone, as in √16 or √2 × √2. */
function irrational(value: number): Amount {
  demand(Math.abs(value - Number(value.toPrecision(7))) > Math.abs(value) * 8 * Number.EPSILON);
  return { ...decimal(String(value)), exact: false };
}

/** Reads digits as the parser and `String` give them; "0.1(6)" repeats its 6. */
function decimal(text: string): Amount {
  const match = /^(-?\d+)\.?(\d*)(?:\((\d+)\))?(?:e([-+]?\d+))?$/.exec(text);
  demand(match !== null);
  const [, units, places = "", repeating = "", exponent = "0"] = match;
  const shift = Number(exponent) - places.length;
  demand(Math.abs(shift) <= largestExponent);
  const digits = whole(BigInt(units + places));
  const sum = repeating ? add(digits, divide(whole(BigInt(repeating)), decimal("9".repeat(repeating.length)))) : digits;
  return (shift < 0 ? divide : multiply)(sum, whole(10n ** BigInt(Math.abs(shift))));
}

function demand(condition: boolean): asserts condition {
  if (!condition) throw new RangeError("Not a number");
}

function whole(top: bigint): Amount {
  return { top, bottom: 1n, exact: true };
}

function approximate({ top, bottom }: Amount): number {
  return Number(`${(top * 10n ** BigInt(largestExponent)) / bottom}e-${largestExponent}`);
}

function negate(a: Amount): Amount {
  return { ...a, top: -a.top };
}

function add(a: Amount, b: Amount): Amount {
  return { top: a.top * b.bottom + b.top * a.bottom, bottom: a.bottom * b.bottom, exact: a.exact && b.exact };
}

function multiply(a: Amount, b: Amount): Amount {
  return { top: a.top * b.top, bottom: a.bottom * b.bottom, exact: a.exact && b.exact };
}

function divide(a: Amount, b: Amount): Amount {
  demand(b.top !== 0n);
  const sign = b.top < 0n ? -1n : 1n;
  return multiply(a, { ...b, top: sign * b.bottom, bottom: sign * b.top });
}
