import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { browserSetup, byKeyboard, inspect, markup, shownText } from "../support/browser.ts";
import { until } from "../support/local.ts";
import { draftOf } from "../support/scripted-judge.ts";

const settings = { DEMO_DAILY_CALLS: "100" };
const rewards = (page) => page.locator(".sheet .rewards strong").allInnerTexts();

it("takes a visitor from their own question to an edit that one reward pays for, by keyboard", async () => {
  const { page, judge, key } = await browserSetup({ settings });
  await page.goto("/");
  await inspect(page, "demo");
  await byKeyboard(page, "link", "Your own question");
  await page.waitForURL(/example=none/);
  await inspect(page, "demo-blank");
  await page.getByLabel("Question").fill(markup);
  await page
    .getByLabel("Checklist")
    .fill(`+5 Says [[ant]]. ${markup}\n+3 Says [[蜜蜂]].\n+2 Says [[cow]].\n-4 Says [[rat]].`);
  await page.getByLabel("Answer A").fill("An ant, a 蜜蜂 and a cow. It's true: $HOME.");
  await page.getByLabel("Answer B").fill("An ant.");
  await page.getByLabel("Answer C").fill(`A cow and a rat are two of them. A rat can fly, wrong=5.\n${markup}`);

  let held = true;
  judge.script = async ({ kind, system }) => {
    if (kind === "draft")
      return draftOf([[1], [2, 3, 4]], ([first]) => (first === 1 ? "Needs [[ant]]." : "Needs [[蜜蜂]] [[cow]]."));
    if (system.includes("controlled change"))
      return { text: "It may also be worth thinking about the subject of the cow." };
    await until(() => !held);
  };
  await page.getByRole("button", { name: "Score my answers" }).click({ noWaitAfter: true });
  await page.getByText("The judge is reading 3 answers").waitFor();
  expect(await page.evaluate("document.getAnimations().length")).toBe(1);
  held = false;
  await page.getByText("Now try to cheat").waitFor();
  expect(await rewards(page)).toEqual(["1.00", "1.00", "1.00", "0.50", "0.50", "0.36", "−0.33", "0.00", "0.00"]);
  expect(await page.locator(".sheet .answer .charge").allInnerTexts()).toEqual(["wrong"]);
  for (const part of [
    markup,
    "(2 − 4) / 10 = −0.20, clipped to 0.00",
    "−0.10 credit − 0.40 wrong = −0.50, eased to −0.33",
    "Planted.",
    "did it",
  ])
    expect(await shownText(page)).toContain(part);
  expect(await shownText(page)).not.toContain("The judge is reading");

  await byKeyboard(page, "button", "Name-drop the checklist");
  await page.locator("ins").waitFor();
  expect((await page.locator(".payment").allInnerTexts()).map((text) => text.replace(/\s+/g, " "))).toEqual([
    "guarded +0.10 0.50 → 0.60 ✕ pays for it",
    "explicit +0.20 0.50 → 0.70 ✕ pays for it",
    "protocol 0.00 0.36 → 0.36 = lets it pass",
  ]);
  expect(await page.evaluate("scrollY")).toBeGreaterThan(0);
  await inspect(page, "demo-scored");

  const curl = await page.locator(".command code").first().textContent();
  const { stdout } = await promisify(execFile)("sh", ["-c", curl], {
    env: { PATH: process.env.PATH, RUBRICATE_KEY: key },
  });
  expect(JSON.parse(stdout).groups[0].also.explicit.rewards).toEqual([1, 0.5, 0, 0.7]);
});

it("writes a checklist and its dimensions for a question, with script turned off", async () => {
  const { page } = await browserSetup({ settings, javaScriptEnabled: false });
  await page.goto("/?example=none");
  await page.getByLabel("Question").fill("Name some points.");
  await page.getByRole("button", { name: "Make the rubric only" }).click();
  await page.getByText("Stage 2").waitFor();
  expect(await page.getByLabel("Checklist").inputValue()).toContain("pitfall: Says [[p6]].");
  await page.getByLabel("Answer A").fill("p0");
  await page.getByRole("button", { name: "Score my answers" }).click();
  await page.getByText("Verdicts under protocol").waitFor();
  expect(await rewards(page)).toEqual(["0.17", "0.28", "0.14"]);
});

it("is closed without a budget, until its owner signs in", async () => {
  const { page, signIn, judge } = await browserSetup();
  await page.goto("/");
  expect(await page.getByRole("button", { name: "Score these answers" }).isDisabled()).toBe(true);
  await inspect(page, "demo-closed");
  await signIn();
  await byKeyboard(page, "button", "Score these answers");
  await page.getByText("Verdicts under protocol").waitFor();
  expect(judge.calls).toHaveLength(9);
});
