import { Problem } from "../core/problem.ts";
import type { Model } from "./models.ts";

export interface Tokens {
  /** Includes the cached ones. */
  input: number;
  cachedInput: number;
  output: number;
}

export const noTokens: Tokens = { input: 0, cachedInput: 0, output: 0 };

export function estimateTokens(bytes: number): number {
  return Math.ceil(bytes / 4);
}

export type Prices = Pick<Model, "price_input" | "price_cached_input" | "price_output">;

export function isPriced({ price_input, price_output }: Prices): boolean {
  return price_input !== undefined && price_output !== undefined;
}

/** A call with no price would count as free, and a budget in money would never stop it. */
export function unpriced(finding: string): Problem {
  const advice = "Set JUDGE_PRICE_INPUT and JUDGE_PRICE_OUTPUT (per million tokens), or cap calls or tokens.";
  return new Problem("invalid_request", `${finding}, so a budget in money cannot be kept. ${advice}`);
}

export function costOf(prices: Prices, { input, cachedInput, output }: Tokens): number {
  const { price_input = 0, price_cached_input = price_input, price_output = 0 } = prices;
  return ((input - cachedInput) * price_input + cachedInput * price_cached_input + output * price_output) / 1e6;
}
