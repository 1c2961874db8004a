// The strongest simple rival: one call a response, shared text first, verdicts only, at the judge's true concurrency.
import { setTimeout as sleep } from "node:timers/promises";
import { type Group, itemsOf, type Method, type Told, type Verdicts } from "../harness/simulator/workload.ts";
import { eachAtOnce, post, Refusal } from "./http.ts";

const tries = 8;

interface Completed {
  choices: [{ message: { content: string } }];
}

export function runTerse(told: Told, groups: Group[], method: Method): Promise<Verdicts> {
  const rollouts = groups.flatMap((group) => group.responses.map((response) => ({ group, response })));
  return eachAtOnce(rollouts, told.concurrency, ({ group, response }) => judge(told, group, response, method));
}

async function judge(
  { baseUrl, model }: Told,
  group: Group,
  response: string,
  method: Method,
): Promise<boolean[] | null> {
  const items = itemsOf(group, method);
  const content = [
    'Say whether each numbered item is true of the response. Reply with JSON only, such as {"1":true,"2":false}.',
    `Prompt:\n${group.prompt}`,
    `Items:\n${items.map(({ text }, index) => `${index + 1}. ${text}`).join("\n")}`,
    `Response:\n${response}`,
  ].join("\n\n");
  const body = JSON.stringify({
    model,
    messages: [{ role: "user", content }],
    temperature: 0,
    response_format: { type: "json_object" },
  });
  for (let tried = 0; tried < tries; tried++) {
    try {
      const { choices } = await post<Completed>(`${baseUrl}/chat/completions`, "bench", body);
      const byNumber = JSON.parse(choices[0].message.content);
      const verdicts = items.map((_, index) => byNumber[index + 1]);
      return verdicts.every((verdict) => typeof verdict === "boolean") ? verdicts : null;
    } catch (error) {
      if (!(error instanceof Refusal)) return null;
      await sleep(100 * 2 ** tried);
    }
  }
  return null;
}
