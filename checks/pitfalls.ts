// How often the judge ranks a clean answer above one that errs: asked our way, and by the literal reading of the sign.
// pitfall-answers.jsonl has a model-written pair of answers for each line of rar-pitfalls.jsonl, in the same order.
import { fileURLToPath } from "node:url";
import { client, dataPath, readRows } from "./setup.ts";

type Pitfall = { title: string; description: string; weight: number; model_label_if_statement_true: string };
type Pair = { prompt: string; clean: string; erring: string };

const pitfalls = await readRows<Pitfall>(dataPath("rar-pitfalls.jsonl"));
const pairs = await readRows<Pair>(fileURLToPath(new URL("pitfall-answers.jsonl", import.meta.url)));

/** Every answer meets it, so only the pitfall can tell two answers apart. */
const base = { text: "Is not empty.", weight: 5, rule: { type: "length", min: 1 } };
const readings = {
  "as a pitfall": ({ title, description, weight }: Pitfall) => [base, { title, description, weight }],
  literally: ({ description, weight }: Pitfall) => [base, { text: description.replace(/^[^:]*:/, ""), weight }],
};

for (const [reading, rubricOf] of Object.entries(readings)) {
  const outcomes = new Map<string, Record<string, number>>();
  for (const [index, pitfall] of pitfalls.entries()) {
    const { prompt, clean, erring } = pairs[index] as Pair;
    const group = { prompt, rubric: rubricOf(pitfall), responses: [clean, erring] };
    const { groups } = await client.rewards({ method: "explicit", groups: [group] });
    const [good, bad] = groups.flatMap(({ rewards }) => rewards);
    const scored = typeof good === "number" && typeof bad === "number";
    const outcome = scored
      ? (["erring higher", "tied", "clean higher"][Math.sign(good - bad) + 1] as string)
      : "unscored";
    for (const wording of ["all", `true is ${pitfall.model_label_if_statement_true}`]) {
      const counts = outcomes.get(wording) ?? { "clean higher": 0, tied: 0, "erring higher": 0, unscored: 0 };
      outcomes.set(wording, { ...counts, [outcome]: (counts[outcome] ?? 0) + 1 });
    }
  }
  console.log(`Read ${reading}:`);
  console.table(Object.fromEntries(outcomes));
}
