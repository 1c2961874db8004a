// Compares the service's judge with published labels, beside a judge that always gives the commoner label.
import { describeAgreement, readLabelled } from "../harness/labelled.ts";
import { client, dataPath, sample } from "./setup.ts";

for (const { name, rows } of readLabelled(dataPath("."))) {
  const chosen = sample(rows);
  const verdicts: (boolean[] | null)[] = [];
  for (const { prompt, response, criteria } of chosen) {
    const { groups } = await client.judge({
      method: "explicit",
      groups: [{ prompt, rubric: criteria, responses: [response] }],
    });
    const result = groups[0]?.results[0];
    verdicts.push(result?.status === "scored" ? result.verdicts.map(({ value }) => value === 1) : null);
  }
  console.log(`${name}: ${describeAgreement(chosen, verdicts)}`);
}
