import { createHash } from "node:crypto";
import { hashOf, seededFraction } from "../../core/hash.ts";
import { type Finding, lint, staleDimensions } from "../../core/sets/lint.ts";
import { estimateRun, type Sampled, type Training } from "../../features/sets/estimate.ts";
import type { Prices } from "../../llm/spend.ts";
import type { Reading } from "../files/read-dataset.ts";
import { plain, printTable } from "../terminal/output.ts";

const mostListed = 1000;
const warningsShown = 5;
const sampleSize = 200;

/** What an import found. Its memory does not grow with the text of the file. */
export class ImportReport {
  readonly counts = { rubrics: 0, criteria: 0, rejected: 0, questions: 0, compiled: 0, references: 0, repeated: 0 };
  readonly #rejections: { place: string; cause: string }[] = [];
  readonly #warnings = new Map<Finding["kind"], { count: number; examples: string[] }>();
  readonly #ignoredColumns = new Set<string>();
  readonly #seen = new Set<number>();
  readonly #sample: Sampled[] = [];
  readonly #fingerprint = createHash("sha256");

  add(reading: Reading): void {
    const { counts } = this;
    if ("error" in reading) {
      if (++counts.rejected <= mostListed) this.#rejections.push({ place: reading.place, cause: reading.error });
      console.error(plain(`${reading.place}: rejected. ${reading.error}`));
      return;
    }
    const { rubric, compilation, prompt, reference, unused } = reading.item;
    const id = compilation?.id ?? rubric?.id ?? hashOf(prompt);
    const fraction = seededFraction(id);
    this.#fingerprint.update(id);
    counts.repeated += Number(this.#seen.has(fraction));
    this.#seen.add(fraction);
    counts.references += Number(reference !== undefined);
    for (const name of unused) if (this.#ignoredColumns.size < 100) this.#ignoredColumns.add(name);
    if (!rubric) {
      counts.questions += 1;
      return;
    }

    counts.rubrics += 1;
    counts.criteria += rubric.criteria.length;
    counts.compiled += Number(compilation !== undefined);
    for (const { kind, message } of lint(rubric).concat(reading.item.staleDimensions ? staleDimensions : [])) {
      const warning = this.#warnings.get(kind) ?? { count: 0, examples: [] };
      if (++warning.count <= warningsShown) warning.examples.push(`${reading.place}: ${message}`);
      this.#warnings.set(kind, warning);
    }
    // Reservoir sampling, so that a sorted file is not judged by its start.
    const slot = this.#sample.length < sampleSize ? this.#sample.length : Math.floor(fraction * counts.rubrics);
    if (slot < sampleSize && rubric.criteria.some(({ weight }) => weight > 0))
      this.#sample[slot] = { rubric, compilation };
  }

  summary() {
    return {
      ...this.counts,
      /** Equal for two files with the same prompts, rubrics and dimensions in the same order. */
      fingerprint: this.#fingerprint.copy().digest("hex").slice(0, 16),
      ignored_columns: [...this.#ignoredColumns],
      warnings: Object.fromEntries(this.#warnings),
      rejections: this.#rejections,
    };
  }

  estimate(training: Training, prices: Prices): ReturnType<typeof estimateRun> | undefined {
    const { rubrics, compiled } = this.counts;
    return this.#sample.length > 0 ? estimateRun(this.#sample, rubrics - compiled, training, prices) : undefined;
  }

  print(): void {
    const { rubrics, criteria, rejected, questions, compiled, references, repeated, ignored_columns, warnings } =
      this.summary();
    const also = Object.entries({
      "questions with no rubric": questions,
      "with dimensions": compiled,
      "with a reference": references,
      repeated,
    });
    const lines = [
      [
        `${rubrics} rubrics`,
        `${criteria} criteria`,
        ...also.flatMap(([what, count]) => (count > 0 ? `${count} ${what}` : [])),
        `${rejected} rejected.`,
      ].join(", "),
      ...(ignored_columns.length > 0 ? [`Columns not imported: ${ignored_columns.join(", ")}.`] : []),
      ...Object.entries(warnings).flatMap(([kind, { count, examples }]) => [
        `Warning, ${kind.replaceAll("_", " ")} (${count}):`,
        ...examples.map((example) => `  ${example}`),
      ]),
    ];
    console.log(plain(lines.join("\n")));
  }
}

export function printEstimate(
  estimate: ReturnType<typeof estimateRun>,
  { steps, groupsPerStep, groupSize, responseTokens }: Training,
): void {
  console.log(
    `Estimate for ${steps} steps of ${groupsPerStep} groups × ${groupSize} responses of ${responseTokens} tokens:`,
  );
  printTable(
    ["", "calls", "input tokens", "output tokens", "cost"],
    Object.entries(estimate).map(([name, { calls, input_tokens, output_tokens, cost }]) => [
      name === "compiling" ? "compiling, once" : name,
      ...[calls, input_tokens, output_tokens].map((count) => count.toLocaleString("en")),
      cost?.toFixed(2) ?? "give prices",
    ]),
  );
}
