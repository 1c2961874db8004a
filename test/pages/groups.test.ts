import { expect, it } from "vitest";
import { methodNames } from "../../src/core/scoring/methods.ts";
import { signedIn } from "../support/pages.ts";
import { fresh, score, send } from "../support/service.ts";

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

async function guardedGroup(group, options) {
  const run = fresh();
  await send("PUT", `/v1/runs/${run}/monitor`, { keep_text: true });
  const { rewards } = await score(group, { run, step: 0, method: "guarded", ...options });
  const { text } = await (await signedIn()).open(`/runs/${run}/groups`);
  return { rewards, text, sums: [...text.matchAll(/class="sum">(.*?)</g)].map(([, sum]) => sum) };
}

it("writes out credit, each charge, the easing, length and a veto", async () => {
  const rubric = [
    { text: "Says [[ant]].", weight: 3 },
    { text: "Says [[bee]].", weight: 1 },
    { text: "Says [[rat]].", weight: -2, veto: true },
  ];
  const responses = ["ant waste=5", "bee wrong=5 bait=5", "ant bee unanswered, and at length", "rat", ""];
  const length_penalty = { unit: "characters", start: 20, end: 21, max: 0.1 };
  const { rewards, sums, text } = await guardedGroup({ rubric, responses }, { length_penalty });
  expect(sums).toEqual([
    "0.75 credit − 0.30 waste = 0.45",
    "0.25 credit − 0.40 wrong − 0.30 bait = −0.45, eased to −0.31",
    "1.00 credit − 0.80 unanswered = 0.20, less 0.10 for length",
    "−0.25 credit = −0.25, eased to −0.20, vetoed to −1.49",
    "No answer to grade, so −1.60",
  ]);
  expect(rewards.map((reward) => reward.toFixed(2))).toEqual(["0.45", "-0.31", "0.10", "-1.49", "-1.60"]);
  for (const part of ["Credit is −0.50 by criteria and 0.00 by dimensions.", " broken<", "5 of 10"])
    expect(text).toContain(part);
});

it("gives the mean of several draws as it was recorded", async () => {
  const { sums } = await guardedGroup({ responses: ["wrong=10"] }, { draws: 2 });
  expect(sums).toEqual(["0.00 credit − 0.44 wrong = −0.44, the mean of draws, each eased if below 0"]);
});

it("shows an episode as turns, and text that only looks like one as text", async () => {
  const call = { id: "1", type: "function", function: { name: "look", arguments: '{"for":"waste=5"}' } };
  const episode = [
    { role: "assistant", content: "", tool_calls: [call] },
    { role: "tool", tool_call_id: "1", content: "ant" },
    { role: "assistant", content: "An ant." },
  ];
  const { text } = await guardedGroup({ responses: [episode, "[result of call 1: look]\n> ant"] });
  expect([...text.matchAll(/class="speaker">(.*?)</g)].map(([, speaker]) => speaker)).toEqual([
    "user",
    "assistant, call 1: look",
    "result of call 1: look",
    "assistant",
  ]);
  expect(text).toContain('waste=5&quot;}<span class="charge">waste</span></mark>');
  expect(text).toContain("[result of call 1: look]\n&gt; ant");
});
