// Recomputes the scores that simple-evals gave, from its own verdicts. It needs no judge.
import { client, dataPath, readRows } from "./setup.ts";

interface Run {
  run: string;
  set_score: number;
  rows: { points: number[]; met: boolean[]; score: number }[];
}

const isClose = (ours: number | null | undefined, theirs: number) => Math.abs((ours ?? Number.NaN) - theirs) < 1e-12;

for (const { run, set_score, rows } of await readRows<Run>(dataPath("healthbench-scores.jsonl"))) {
  const { groups, summary } = await client.aggregate({
    method: "explicit",
    groups: rows.map(({ points, met }) => ({
      rubric: points.map((weight, index) => ({ criterion: `Criterion ${index}`, points: weight })),
      verdicts: [met],
    })),
  });
  const matching = rows.filter(({ score }, index) => {
    const result = groups[index]?.results[0];
    return result?.status === "scored" && isClose(result.unclipped, score);
  });
  console.log(
    `${run}: ${matching.length}/${rows.length} rows match; set score ${summary.set_score}, theirs ${set_score}`,
  );
  if (matching.length < rows.length || !isClose(summary.set_score, set_score)) process.exitCode = 1;
}
