import type { Usage } from "../../core/usage.ts";
import { callsIn } from "../../core/usage.ts";
import { compact, count, money } from "./format.ts";

export const usageMeasures: Record<string, (usage: Usage) => string> = {
  "Model calls": (usage) => count(callsIn(usage)),
  "Calls saved": (usage) => count(usage.reused_calls),
  "Tokens in": (usage) => compact(usage.input_tokens),
  "Tokens out": (usage) => compact(usage.output_tokens),
  Cost: (usage) => money(usage.cost),
};

export function usageFigures(usage: Usage): Record<string, string> {
  return Object.fromEntries(Object.entries(usageMeasures).map(([name, measure]) => [name, measure(usage)]));
}
