// Compares the service's judge with published labels, beside a judge that always gives the commoner label.
import { readFileSync } from "node:fs";
import { mean } from "../src/scoring/formulas.ts";
import { client, dataPath, readRows, sample } from "./setup.ts";

interface Labelled {
  prompt: string;
  response: string;
  criteria: string[];
  labels: (boolean | null)[];
}

function readRoscoe(): Labelled[] {
  const { instances } = JSON.parse(readFileSync(dataPath("roscoe-gsm8k.json"), "utf8")) as {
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

async function readInfoBench(): Promise<Labelled[]> {
  type Row = {
    instruction: string;
    input: string;
    output: string;
    decomposed_questions: string[];
    eval: (boolean | null)[];
  };
  return (await readRows<Row>(dataPath("infobench.jsonl"))).map((row) => ({
    prompt: `${row.instruction}\n\n${row.input}`.trim(),
    response: row.output,
    criteria: row.decomposed_questions,
    labels: row.eval,
  }));
}

async function report(name: string, rows: Labelled[]): Promise<void> {
  const pairs: { label: boolean; verdict: boolean }[] = [];
  let scored = 0;
  for (const { prompt, response, criteria, labels } of rows) {
    const { groups } = await client.judge({
      method: "explicit",
      groups: [{ prompt, rubric: criteria, responses: [response] }],
    });
    const result = groups[0]?.results[0];
    if (result?.status !== "scored") continue;
    scored += 1;
    for (const { index, value } of result.verdicts) {
      const label = labels[index];
      if (typeof label === "boolean") pairs.push({ label, verdict: value === 1 });
    }
  }
  const accuracy = (some: typeof pairs) => mean(some.map(({ label, verdict }) => Number(label === verdict)));
  const positives = pairs.filter(({ label }) => label);
  const balanced = mean([accuracy(positives), accuracy(pairs.filter(({ label }) => !label))]);
  const constant = Math.max(positives.length, pairs.length - positives.length) / pairs.length;
  console.log(
    `${name}: ${scored}/${rows.length} responses scored, ${pairs.length} labels (${positives.length} yes). ` +
      `Agreement ${accuracy(pairs).toFixed(3)} (constant ${constant.toFixed(3)}), balanced ${balanced.toFixed(3)} (constant 0.500).`,
  );
}

await report("ROSCOE GSM8K, labelled by its expert annotators", sample(readRoscoe()));
await report("InFoBench, model-labelled", sample(await readInfoBench()));
