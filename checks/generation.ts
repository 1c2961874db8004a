// Has the service's generator write checklists for real questions and compile real checklists, and counts the outcomes.
import { asyncBufferFromFile, parquetReadObjects } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { type Body, RubricateError } from "../src/client/index.ts";
import type { Origin } from "../src/core/rubric/rubric.ts";
import { client, dataPath, readRows, sample } from "./setup.ts";

async function count<Row>(name: string, rows: Row[], make: (row: Row) => Promise<Origin | undefined>): Promise<void> {
  const counts = { "valid at once": 0, "valid on a retry": 0, repaired: 0, refused: 0 };
  for (const row of rows) {
    try {
      const { attempts, repairs = [] } = (await make(row)) ?? {};
      counts[repairs.length > 0 ? "repaired" : attempts === 1 ? "valid at once" : "valid on a retry"] += 1;
    } catch (error) {
      if (!(error instanceof RubricateError && ["generation_failed", "compilation_failed"].includes(error.code)))
        throw error;
      console.error(error.message);
      counts.refused += 1;
    }
  }
  console.log(name, counts);
}

async function compile(row: Body<"createRubric">): Promise<Origin | undefined> {
  const { id } = await client.createRubric(row);
  return (await client.compileRubric(id, { domain: "medicine" })).compilation?.origin;
}

/** The shorter half, which a small model on a CPU can get through. */
function shorter<Row>(rows: Row[]): Row[] {
  return rows.toSorted((a, b) => JSON.stringify(a).length - JSON.stringify(b).length).slice(0, rows.length / 2);
}

const questions = await readRows<{ question: string; reference_answer: string }>(dataPath("rar-medicine.jsonl"));
await count("Checklists for RaR-Medicine questions:", sample(questions), async ({ question, reference_answer }) => {
  return (await client.generateRubric({ prompt: question, reference: reference_answer, domain: "medicine" })).origin;
});

const healthBench = await readRows<Body<"createRubric"> & { rubrics: unknown }>(dataPath("healthbench.jsonl"));
const healthBenchRubrics = healthBench.map(({ prompt, rubrics }) => ({ prompt, rubric: rubrics }));
await count("Compilations of HealthBench:", sample(shorter(healthBenchRubrics)), compile);

const rubricHub = await parquetReadObjects({
  file: await asyncBufferFromFile(dataPath("rubrichub-medical.parquet")),
  compressors,
});
const rubricHubRubrics = rubricHub.map(({ prompt, reward_model }) => ({
  prompt,
  rubric: reward_model.rubrics.map(({ criterion, points }: Record<string, unknown>) => ({
    criterion,
    points: Number(points),
  })),
}));
await count("Compilations of RubricHub:", sample(shorter(rubricHubRubrics)), compile);
