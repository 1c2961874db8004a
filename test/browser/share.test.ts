import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { browserSetup, importRows, inspect, markup, shownText } from "../support/browser.ts";

const { prompt, rubric } = JSON.parse(readFileSync("examples/fever.jsonl", "utf8"));
const rows = [
  { prompt, rubric },
  {
    prompt: markup,
    rubric: {
      criteria: [{ text: markup, weight: 2 }],
      dimensions: [{ name: markup, description: markup, failure_clause: "拖延就医则不通过。", criteria: [0] }],
    },
  },
  ...Array.from({ length: 23 }, (_, index) => ({
    prompt: `What is ${index} squared?`,
    rubric: [`Says ${index ** 2}`],
  })),
];

async function openShare(options) {
  const { page, client } = await browserSetup(options);
  const share = await client.createShare({ set: (await importRows(client, "儿科 triage", rows)).id });
  await page.goto(share.path);
  return { page, client, share };
}

it("searches, pages, opens and downloads a shared set with script turned off", async () => {
  const { page } = await openShare({ javaScriptEnabled: false });
  expect(await shownText(page)).toContain(`rubricate import ${page.url()}`);
  expect(await shownText(page)).toContain(rubric.dimensions[0].failure_clause);

  await page.getByText("婴儿发烧").first().click();
  expect(await shownText(page)).toContain("拖延就医则不通过。");

  await page.getByRole("searchbox").fill("squared");
  await page.getByRole("button", { name: "Search" }).click();
  await page.getByRole("link", { name: "Next" }).click();
  await page.waitForURL(/q=squared&page=2/);
  expect(await page.locator(".title").allInnerTexts()).toEqual([20, 21, 22].map((n) => `What is ${n} squared?`));

  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Download JSONL").click()]);
  expect(
    readFileSync(await download.path(), "utf8")
      .trim()
      .split("\n"),
  ).toHaveLength(rows.length);
});

it("shows a shared set's markup as text, and says what to do when nothing matches or the link is revoked", async () => {
  const { page, client, share } = await openShare();
  await inspect(page, "share");
  await page.goto(`${share.path}?${new URLSearchParams({ q: markup })}`);
  expect(await page.locator(".criteria .text").innerText()).toContain(markup);
  await inspect(page, "share-search");
  await page.goto(`${share.path}?q=zebra`);
  expect(await shownText(page)).toContain("Try fewer");

  await client.revokeShare(share.id);
  await page.reload();
  expect(await shownText(page)).toContain("Ask its owner for a new one");
  await inspect(page, "error");
});
