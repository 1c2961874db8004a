import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { localSetup } from "../support/local.ts";

// The scripted judge reports 100 tokens in and 10 out for each call.
const prices = { JUDGE_PRICE_INPUT: "1", JUDGE_PRICE_OUTPUT: "4" };

it.each([
  ["DEMO_DAILY_CALLS", 50, 1],
  ["DEMO_DAILY_TOKENS", 8000, 110],
  ["DEMO_DAILY_COST", 0.02, 0.00014],
])("keeps 200 visitors at once inside %s", async (setting, budget, perCall) => {
  const { judge, start } = await localSetup();
  judge.script = () => sleep(5);
  const { url } = await start({ ...prices, [setting]: String(budget) });
  const rubric = { criteria: ["Says [[ant]]."], dimensions: [{ description: "Needs [[ant]].", criteria: [0] }] };
  const pages = await Promise.all(
    Array.from({ length: 200 }, async (_, visitor) => {
      const body = new URLSearchParams({
        question: `Name animal ${visitor}.`,
        checklist: JSON.stringify(rubric),
        "answer[]": "ant",
      });
      const headers = { origin: url, "cf-connecting-ip": `192.0.2.${visitor}` };
      return (await fetch(url, { method: "POST", body, headers })).text();
    }),
  );
  const saying = (words) => pages.filter((page) => page.includes(words)).length;
  expect(judge.calls.length * perCall).toBeLessThanOrEqual(budget);
  expect(judge.calls.length * perCall).toBeGreaterThan(budget / 2);
  expect(saying("Verdicts under") + saying("budget for visitors is spent")).toBe(200);
});
