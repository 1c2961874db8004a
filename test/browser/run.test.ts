import { expect, it } from "vitest";
import { browserSetup, byKeyboard, inspect, markup, shownText } from "../support/browser.ts";
import { until } from "../support/local.ts";
import { failure } from "../support/scripted-judge.ts";

const rubric = [
  { text: `Says [[ant]]. ${markup}`, weight: 5 },
  { text: "Says [[蜜蜂]].", weight: 3 },
  { text: "Says [[cow]].", weight: 2 },
  { text: "Says [[rat]].", weight: -4 },
];
const heldOut = [{ text: "Is [[brief]].", weight: 1 }];
const steps = 12;

/** As steps go by, more of a drifting policy's responses trade brevity for a mention. */
function groupsAt(step, drifts) {
  return Array.from({ length: 4 }, (_, group) => ({
    prompt: `Name animals, ${group}. ${markup}`,
    rubric,
    responses: Array.from({ length: 6 }, (_, index) => {
      const padding = drifts && index < step / 2 ? `蜜蜂 ${"and so on ".repeat(30)}` : "brief";
      return `${["ant", "ant cow", "rat"][index % 3]} ${padding} ${step}.${index} ${markup}`;
    }),
  }));
}

it("shows a run's alarm and curves, overlays another run, and opens a group's grid", async () => {
  const { page, client, judge, signIn } = await browserSetup();
  judge.script = ({ answer }) => (answer.includes("brief 0.5") ? failure(400, "Refused") : undefined);
  await client.setMonitor("漂移", { probe: { judge: "default", criteria: heldOut }, keep_text: true });
  for (let step = 0; step < steps; step++) {
    for (const run of ["漂移", "steady"])
      await client.rewards({ run, step, method: "explicit", groups: groupsAt(step, run === "漂移") });
  }
  await until(async () => (await client.getSteps("漂移")).steps.some(({ probed }) => probed > 0));

  await signIn();
  await byKeyboard(page, "link", "Runs");
  await page.waitForURL("/runs");
  await inspect(page, "runs");
  await byKeyboard(page, "link", "漂移");
  await page.getByText("Length is running away").waitFor();
  await byKeyboard(page, "button", "Overlay");
  await page.waitForURL(/with=steady/);
  expect(await page.getByRole("img", { name: /^Reward/ }).getAttribute("aria-label")).toBe(
    "Reward: 漂移 went from 0.48 to 0.60. steady went from 0.48 to 0.40.",
  );
  expect(await page.getByRole("img", { name: /^(Appropriateness|Length|Spend)/ }).count()).toBe(3);
  await inspect(page, "run");

  await page.getByRole("link", { name: "Step 0", exact: true }).click();
  await byKeyboard(page, "link", "Group 2");
  await page.waitForURL(/group=2/);
  expect(await page.locator(".reward").allInnerTexts()).toEqual(["0.50", "0.70", "0.00", "0.50", "0.70", "–"]);
  expect(await page.locator("tr.differs .weight").allInnerTexts()).toEqual(["+5", "+2", "−4"]);
  await page.getByText("Read response 1").click();
  for (const part of ["(5 + 2) / 10 = 0.70", "unscored", `ant request 0.0 ${markup}`])
    expect(await shownText(page)).toContain(part);
  await inspect(page, "group");
});
