import { expect, it } from "vitest";
import { methodNames } from "../../src/core/scoring/methods.ts";
import { signedIn } from "../support/pages.ts";
import { fresh, score } from "../support/service.ts";

async function sumsShown(options, ...later) {
  const run = fresh();
  const { rewards } = await score(
    { responses: ["ant level=2", "ant bee cow dog level=3"], reference: "ant" },
    { run, step: 3, ...options },
  );
  for (const changed of later)
    await score({ responses: ["ant"] }, { run, step: 4, allow_scorer_change: true, ...changed });
  const { text } = await (await signedIn()).open(`/runs/${run}/groups?step=3`);
  return { rewards, sums: [...text.matchAll(/class="sum">(.*?)</g)].map(([, sum]) => sum) };
}

it.each(methodNames)("shows sums that give the rewards under %s", async (method) => {
  const { rewards, sums } = await sumsShown({ method });
  expect(sums.map((sum) => sum.split(" = ")[1])).toEqual(rewards.map((reward) => reward.toFixed(2)));
});

it("takes the run's options into its sums, and shows none that the run has since changed", async () => {
  const length_penalty = { unit: "characters", start: 11, end: 12, max: 0.25 };
  expect((await sumsShown({ length_penalty })).sums).toEqual([
    "1 / 4 = 0.25",
    "(1 + 1 + 1 + 1) / 4 = 1.00, less 0.25 for length",
  ]);
  expect((await sumsShown({ dropout: { share: 0.5 } })).sums[1]).toBe("(1 + 1) / 2 = 1.00");
  expect((await sumsShown({ length_penalty }, {})).sums[1]).toBe("Under other options");
});
