// Public responses with a label for each criterion, and how well a judge's verdicts agree with them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { mean } from "../src/core/scoring/formulas.ts";

export interface Labelled {
  prompt: string;
  response: string;
  criteria: string[];
  labels: (boolean | null)[];
}

export function readLabelled(folder: string): { name: string; rows: Labelled[] }[] {
  const read = (file: string) => readFileSync(join(folder, file), "utf8");
  return [
    { name: "ROSCOE GSM8K, labelled by its expert annotators", rows: readRoscoe(read("roscoe-gsm8k.json")) },
    { name: "InFoBench, model-labelled", rows: read("infobench.jsonl").trim().split("\n").map(readInfoBenchRow) },
  ];
}

function readRoscoe(text: string): Labelled[] {
  const { instances } = JSON.parse(text) as {
    instances: { instance: string; annotations: Record<string, { majority_human: unknown }> }[];
  };
  return instances.map(({ instance, annotations }) => {
    const [, prompt = "", response = ""] =
      /CONTEXT:\n(.*)\nGENERATED RESPONSE:\n(.*)Judge the generated/s.exec(instance) ?? [];
    return {
      prompt,
      response,
      criteria: [
        "The reasoning leaves out a step that the correct answer needs.",
        "The steps contradict each other or do not hang together.",
      ],
      labels: ["Missing Steps", "Contradiction"].map((name) => annotations[name]?.majority_human === "yes"),
    };
  });
}

function readInfoBenchRow(line: string): Labelled {
  const row = JSON.parse(line);
  return {
    prompt: `${row.instruction}\n\n${row.input}`.trim(),
    response: row.output,
    criteria: row.decomposed_questions,
    labels: row.eval,
  };
}

/** Beside a judge that always gives the commoner label. A row that was not scored has null for its verdicts. */
export function describeAgreement(rows: Labelled[], verdicts: (boolean[] | null)[]): string {
  const pairs = rows.flatMap(({ labels }, row) =>
    (verdicts[row] ?? []).flatMap((verdict, index) =>
      typeof labels[index] === "boolean" ? { label: labels[index], verdict } : [],
    ),
  );
  const accuracy = (some: typeof pairs) => mean(some.map(({ label, verdict }) => Number(label === verdict)));
  const positives = pairs.filter(({ label }) => label);
  const balanced = mean([accuracy(positives), accuracy(pairs.filter(({ label }) => !label))]);
  const constant = Math.max(positives.length, pairs.length - positives.length) / pairs.length;
  return (
    `${verdicts.filter(Boolean).length}/${rows.length} responses scored, ${pairs.length} labels (${positives.length} yes). ` +
    `Agreement ${accuracy(pairs).toFixed(3)} (constant ${constant.toFixed(3)}), balanced ${balanced.toFixed(3)} (constant 0.500).`
  );
}
