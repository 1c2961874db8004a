import { expect, it } from "vitest";
import { rewardSettings } from "../../src/core/rewards/request.ts";
import { portsInMemory } from "../../src/engine/memory.ts";
import { scoreRequest } from "../../src/engine/score-request.ts";
import { configOf } from "../../src/features/config.ts";
import { judge, quarters } from "../support/engine.ts";
import { settings } from "../support/settings.ts";

it("forgets the verdicts and rubrics that were used longest ago, but no compilation", async () => {
  const ports = portsInMemory(configOf(settings), 4000);
  async function score(prompt, method = "explicit", rubric = quarters) {
    const groups = [{ prompt, rubric, responses: ["ant"] }];
    return (await scoreRequest(ports, rewardSettings.parse({ method }), groups, { keyId: "k", mayWrite: true })).reply;
  }
  const [{ rubric_id }] = (await score("Old")).groups;
  await score("Compiled", "protocol");
  for (let index = 0; index < 100; index++) await Promise.all([score("In use"), score(`Other ${index}`)]);

  expect(judge.calls.filter(({ user }) => user.includes("In use"))).toHaveLength(1);
  await expect(score("Old", "explicit", rubric_id)).rejects.toMatchObject({ code: "not_found" });
  expect((await score("Compiled", "protocol")).usage).toMatchObject({ judge_calls: 1, generator_calls: 0 });
});
