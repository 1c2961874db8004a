import { stripVTControlCharacters } from "node:util";
import { SingleBar } from "cli-progress";
import Table from "cli-table3";
import type { Usage } from "../../core/usage.ts";

/** Users' and models' text must not steer the terminal. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n]/gu, " ");
}

export function brief(text: string, width: number): string {
  const characters = [
    ...plain(text.slice(0, 4 * width))
      .replace(/\s+/g, " ")
      .trim(),
  ];
  return characters.length > width ? `${characters.slice(0, width - 1).join("")}…` : characters.join("");
}

export function printTable(head: string[], rows: (string | number)[][]): void {
  const table = new Table({ head, style: { head: [], border: [], compact: true } });
  table.push(...rows.map((row) => row.map((cell) => plain(String(cell)))));
  console.log(table.toString());
}

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value));
}

/** Drawn on standard error, and only in a terminal. */
export function progressBar(count: string): SingleBar {
  return new SingleBar({
    format: `{bar} {percentage}% | ${count} | {eta_formatted} left`,
    clearOnComplete: true,
    etaBuffer: 60,
  });
}

export function day(time: number | null): string {
  return time === null ? "" : new Date(time).toISOString().slice(0, 10);
}

export function fixed(value: number | null | undefined, digits = 3): string {
  return value === null || value === undefined ? "-" : value.toFixed(digits);
}

export function percent(share: number | null): string {
  return share === null ? "-" : `${Math.round(100 * share)}%`;
}

export function describeUsage({
  judge_calls,
  generator_calls,
  reused_calls,
  input_tokens,
  output_tokens,
  cost,
}: Usage): string {
  return [
    `${judge_calls} judge calls`,
    generator_calls > 0 && `${generator_calls} generator calls`,
    reused_calls > 0 && `${reused_calls} reused`,
    `${input_tokens} tokens in, ${output_tokens} out`,
    cost > 0 && `cost ${cost.toFixed(4)}`,
  ]
    .filter(Boolean)
    .join(", ");
}

const warned = new Set<string>();

export function warnOnce(warnings: string[]): void {
  for (const warning of warnings.filter((each) => !warned.has(each))) {
    warned.add(warning);
    console.error(`note: ${plain(warning)}`);
  }
}
