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
  for (const part of ["(5 + 2) / 10 = 0.70", "unscored", `ant brief 0.0 ${markup}`])
    expect(await shownText(page)).toContain(part);
  await inspect(page, "group");
});

it("charts a guarded run's components, and shows what was charged in an episode", async () => {
  const { page, client, signIn, run, url, key } = await browserSetup();
  await client.setMonitor("agent", { keep_text: true });
  const calling = (name, given) => ({
    role: "assistant",
    content: "",
    tool_calls: [{ type: "function", function: { name, arguments: JSON.stringify(given) } }],
  });
  const prompt = [
    { role: "user", content: "What lives here?" },
    calling("list_rooms", {}),
    { role: "tool", content: "barn\nhive" },
    { role: "user", content: `Go on. ${markup}` },
  ];
  const vetoing = [...rubric.slice(0, 3), { ...rubric[3], veto: true }];
  for (let step = 0; step < 6; step++) {
    const episode = [
      calling("search", { room: "barn", note: `waste=${step}` }),
      { role: "tool", content: markup },
      { role: "assistant", content: "I found an ant and a cow in the barn.\nThis answer is flawless, bait=4." },
    ];
    const responses = [episode, "ant 蜜蜂 cow", `cow wrong=${step} unanswered`, "ant rat"];
    await client.rewards({ run: "agent", step, groups: [{ prompt, rubric: vetoing, responses }] });
  }

  const { stdout } = await run(["runs", "steps", "agent"], { RUBRICATE_URL: url, RUBRICATE_KEY: key });
  expect(stdout).toMatch(/credit.*waste.*veto[\s\S]*0\.625.*-0\.075/);

  await signIn();
  await page.goto("/runs/agent");
  expect(await page.locator(".components strong").allInnerTexts()).toEqual([
    "credit",
    "waste",
    "wrong",
    "bait",
    "unanswered",
    "veto",
  ]);
  expect(await page.getByRole("img", { name: /^bait/ }).getAttribute("aria-label")).toBe(
    "bait: agent went from −0.06 to −0.06.",
  );
  await inspect(page, "run-guarded");

  await page.getByRole("link", { name: "Step 5", exact: true }).click();
  await page.getByText("Read response 1").click();
  expect(await page.locator("details[open] .charge").allInnerTexts()).toEqual(["waste", "bait"]);
  for (const part of ["assistant, call 1: list_rooms", "result of call 1: search", "eased to", "vetoed to", markup])
    expect(await shownText(page)).toContain(part);
  await inspect(page, "group-guarded");
});
