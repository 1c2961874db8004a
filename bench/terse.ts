// The strongest simple rival: one call a response, shared text first, verdicts only, at the judge's true concurrency.
import { setTimeout as sleep } from "node:timers/promises";
import { type Group, itemsOf, type Method } from "./workload.ts";

const tries = 8;

export async function runTerse(
  { baseUrl, concurrency }: { baseUrl: string; concurrency: number },
  groups: Group[],
  method: Method,
): Promise<(boolean[] | null)[]> {
  const rollouts = groups.flatMap((group) => group.responses.map((response) => ({ group, response })));
  const verdicts: (boolean[] | null)[] = rollouts.map(() => null);
  const queue = rollouts.entries();
  async function work() {
    for (const [index, { group, response }] of queue) verdicts[index] = await judge(baseUrl, group, response, method);
  }
  await Promise.all(Array.from({ length: concurrency }, work));
  return verdicts;
}

async function judge(baseUrl: string, group: Group, response: string, method: Method): Promise<boolean[] | null> {
  const items = itemsOf(group, method);
  const content = [
    'Say whether each numbered item is true of the response. Reply with JSON only, such as {"1":true,"2":false}.',
    `Prompt:\n${group.prompt}`,
    `Items:\n${items.map(({ text }, index) => `${index + 1}. ${text}`).join("\n")}`,
    `Response:\n${response}`,
  ].join("\n\n");
  const body = JSON.stringify({
    model: "simulated",
    messages: [{ role: "user", content }],
    temperature: 0,
    response_format: { type: "json_object" },
  });
  for (let tried = 0; tried < tries; tried++) {
    const reply = await fetch(`${baseUrl}/chat/completions`, {
      method: "POST",
      body,
      headers: { "content-type": "application/json" },
    });
    const { choices } = (await reply.json()) as { choices?: [{ message: { content: string } }] };
    if (choices) {
      const byNumber = JSON.parse(choices[0].message.content);
      const verdicts = items.map((_, index) => byNumber[index + 1]);
      return verdicts.every((verdict) => typeof verdict === "boolean") ? verdicts : null;
    }
    await sleep(100 * 2 ** tried);
  }
  return null;
}
