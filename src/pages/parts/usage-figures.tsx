import { measures } from "../../core/runs/run.ts";
import type { Usage } from "../../core/usage.ts";

export function usageFigures(usage: Usage): Record<string, string> {
  return Object.fromEntries(Object.entries(measures).map(([name, measure]) => [name, measure(usage)]));
}
