import { z } from "zod";
import { Problem } from "../core/problem.ts";
import type { Model } from "../features/config.ts";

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

export const usageSchema = z
  .object({
    judge_calls: z.int().describe("Calls that this request sent to the judge, retries included."),
    generator_calls: z.int(),
    reused_calls: z.int().describe("Judge calls saved by a stored verdict or an equal call in flight."),
    input_tokens: z.number().describe("As the server reported, or a quarter of the bytes where it did not."),
    cached_input_tokens: z.number(),
    output_tokens: z.number(),
    cost: z.number().describe("At the prices in the service's settings; 0 where none is set."),
  })
  .meta({ id: "Usage" });
export type Usage = z.infer<typeof usageSchema>;
export const usageFields = Object.keys(usageSchema.shape) as (keyof Usage)[];

export function totalUsage(usages: Usage[]): Usage {
  const totals = usageFields.map((field) => [field, usages.reduce((total, usage) => total + usage[field], 0)]);
  return Object.fromEntries(totals);
}
