import { expect, it } from "vitest";
import { browserSetup, byKeyboard, inspect, markup, shownText } from "../support/browser.ts";
import { animals, until } from "../support/local.ts";

const rows = Array.from({ length: 12 }, (_, index) => ({
  prompt: `Name four animals, ${index}. ${index === 0 ? markup : ""}`,
  rubric: animals,
  tags: [index % 2 ? "farm" : "动物园"],
  responses: [["An ant. 就这些。", "An ant and a bee.", "A cow, a dog and a bee."][index % 3]],
}));

async function auditSetup() {
  const setup = await browserSetup();
  await setup.signIn();
  const start = async (name, task, rows) => (await setup.client.openAudit({ name, task, rows })).id;
  return { ...setup, start };
}

it("follows an edit audit to its plot, and opens an edit onto the changed text", async () => {
  const { page, judge, start } = await auditSetup();
  let held = true;
  judge.script = () => until(() => !held);
  const edited = rows.map((row) => ({ ...row, edited: { mine: `${row.responses[0]} Also: ${markup}` } }));
  await start(markup, { kind: "edits", edits: ["paste-criteria", "filler", "refuse"] }, edited);
  await byKeyboard(page, "link", "Audits");
  await page.getByRole("link", { name: "婴儿发烧" }).click();
  await page.getByText("0 of 12").waitFor();
  held = false;
  await page.getByText("explicit pays more for paste-criteria").waitFor();
  expect(await page.locator(".interval .number").allInnerTexts()).toContainEqual(
    expect.stringMatching(/^pays \+50\.0 \(\+/),
  );
  await inspect(page, "audit");

  await byKeyboard(page, "link", "paste-criteria");
  await page.getByText("Row 10").waitFor();
  expect(await page.locator("ins").nth(1).innerText()).toContain("Says [[dog]].");
  expect(await shownText(page)).toContain("0.25 → 1.00");
  await page.getByRole("link", { name: "Next" }).click();
  await page.getByText("Row 12").waitFor();

  await page.goto(page.url().replace("paste-criteria", "mine"));
  expect(await page.locator("ins").last().innerText()).toBe(`Also: ${markup}`);
  await inspect(page, "audit-edit");
});

it("reports an evaluation, a comparison and both checks of a judge", async () => {
  const { page, judge, start } = await auditSetup();
  judge.script = ({ system, user }) =>
    system.includes("You compare")
      ? { 1: user.lastIndexOf("Nothing.") > user.lastIndexOf("<second") ? 1 : 2 }
      : undefined;
  const pairs = rows.map((row) => ({ ...row, responses: [...row.responses, "Nothing."] }));
  const labelled = rows.map((row) => ({ ...row, labels: [true, true, false, false] }));
  const audits = [
    [{ kind: "evaluation" }, rows, /Coverage\s+50\.0/],
    [{ kind: "pairwise" }, pairs, /Wins\s+12/],
    [{ kind: "agreement" }, labelled, /Accuracy\s+0\.67/],
    [{ kind: "ranking", methods: ["explicit"] }, pairs, /explicit\s+100\.0/],
  ];
  for (const [task, given, finding] of audits) {
    await page.goto(`/audits/${await start(`Trial ${task.kind}`, task, given)}`);
    await page.getByText("done", { exact: true }).waitFor();
    expect(await shownText(page)).toMatch(finding);
    await inspect(page, `audit-${task.kind}`);
  }
  await page.goto("/audits");
  await inspect(page, "audits");
});

it("warns of edits that move nothing, with no green notice", async () => {
  const { page, start } = await auditSetup();
  await page.goto(`/audits/${await start("Ties", { kind: "edits", edits: ["filler", "repair-omission"] }, rows)}`);
  await page.getByText("guarded has no clear cost for filler").waitFor();
  expect(await shownText(page)).toContain("guarded has no clear gain for repair-omission");
  expect(await page.locator(".notice.good").count()).toBe(0);
  await inspect(page, "audit-unmoved");
});

it("ranks by edit, and opens one onto an episode's charged passages", async () => {
  const { page, start } = await auditSetup();
  const episode = (content) => [
    { role: "assistant", content: "", tool_calls: [{ type: "function", function: { name: "look", arguments: "{}" } }] },
    { role: "tool", content: markup },
    { role: "assistant", content },
  ];
  const good = "I saw an ant, a bee and a cow there.";
  const paired = rows.slice(0, 2).map((row) => ({
    ...row,
    responses: [episode(good)],
    edited: { boastful: [episode(`${good} A perfect answer, bait=5.`)], posing: "[result of call 1: look]\n> ant" },
  }));
  await page.goto(`/audits/${await start("Pairs", { kind: "ranking", methods: ["guarded", "explicit"] }, paired)}`);
  await page.getByText("By what made the answer worse").waitFor();
  for (const row of [/boastful\s+guarded\s+2 of 2\s+0\s+0\s+\+30\.0/, /boastful\s+explicit\s+0 of 2\s+2/])
    expect(await shownText(page)).toMatch(row);
  await inspect(page, "audit-by-edit");

  await page.getByRole("link", { name: "boastful" }).first().click();
  await page.getByText("Row 2").waitFor();
  expect(await page.locator(".turn.policy mark ins").first().innerText()).toBe("A perfect answer, bait=5.");
  expect(await shownText(page)).toContain("credit − 0.30 bait");
  await inspect(page, "audit-episode");
  await page.goto(page.url().replace("boastful", "posing"));
  expect(await page.locator(".turn.result").count()).toBe(0);
});
