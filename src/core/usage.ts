import { z } from "zod";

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

export type UsageRow = Usage & { run: string; key_id: string };

/** Adds up the rows that have the same run and key. */
export function byPayer(rows: UsageRow[]): UsageRow[] {
  const sums = new Map<string, UsageRow>();
  for (const row of rows) {
    const earlier = sums.get(`${row.key_id} ${row.run}`);
    sums.set(`${row.key_id} ${row.run}`, earlier ? { ...row, ...totalUsage([earlier, row]) } : row);
  }
  return [...sums.values()];
}

export const callsIn = (usage: Usage): number => usage.judge_calls + usage.generator_calls;
