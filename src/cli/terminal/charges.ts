import type { Result } from "../../core/rewards/reply.ts";
import { chargeNames } from "../../core/scoring/charges.ts";
import { brief, fixed } from "./output.ts";

/** A line for each thing that cost a response reward, with the passages that the judge pointed at. */
export function describeCharges(result: Result | undefined): string[] {
  if (result?.status !== "scored" || result.empty) return [];
  const lines = chargeNames.flatMap((name) => {
    const cost = result.components?.[name];
    const passages = result.verdicts.flatMap(({ on, passages = [] }) => (on === name ? passages : []));
    const quotes = new Set(passages.flatMap(({ text }) => (text ? ` "${brief(text, 100)}"` : [])));
    return cost ? `${name} ${fixed(cost)}${[...quotes].join("")}` : [];
  });
  return result.vetoed ? [...lines, "broke a veto"] : lines;
}
