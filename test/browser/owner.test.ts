import { expect, it } from "vitest";
import { browserSetup, byKeyboard, importRows, inspect, markup, shownText } from "../support/browser.ts";
import { animals, until } from "../support/local.ts";

it("signs in by the printed link, and leaves no secret in the address or for scripts", async () => {
  const { page, key, banner } = await browserSetup();
  await page.goto(/Pages: (\S+)/.exec(banner)[1]);
  await page.getByRole("button", { name: "Sign out" }).waitFor();
  expect(await page.evaluate("document.cookie")).toBe("");
  expect(JSON.stringify(await page.context().cookies())).not.toContain(key);
  const history = await (await page.context().newCDPSession(page)).send("Page.getNavigationHistory");
  expect(history.entries.map(({ url }) => url).join()).not.toMatch(/#|rk_/);

  await page.goto("/sets");
  await inspect(page, "sets-empty");
  await byKeyboard(page, "button", "Sign out");
  await page.waitForURL("/sign-in");
  expect((await page.goto("/sets")).status()).toBe(401);
});

it("signs in with a pasted key by keyboard, goes on to the page that was asked for, and makes and revokes a key", async () => {
  const { page, key, url } = await browserSetup();
  await page.goto("/keys");
  await inspect(page, "sign-in");
  await page.getByLabel("Key").fill(key);
  await byKeyboard(page, "button", "Sign in");
  await page.getByLabel("Name").fill(markup);
  await byKeyboard(page, "button", "Make the key");
  const made = await page.locator(".notice code").innerText();
  const status = async () => (await fetch(`${url}/v1/judges`, { headers: { authorization: `Bearer ${made}` } })).status;
  expect(await status()).toBe(200);
  await inspect(page, "keys");

  await page.getByRole("button", { name: "Revoke" }).click();
  await page.getByRole("button", { name: "Revoke" }).waitFor({ state: "detached" });
  expect([await status(), (await shownText(page)).includes(made)]).toEqual([401, false]);
});

it("runs a job on a set to its budget and on to its end, shares the set, and shows what it cost", async () => {
  const { page, client, judge, signIn } = await browserSetup();
  await importRows(client, "animals", [markup, "Name a bird.", { prompt: "Name four animals.", rubric: animals }]);
  await signIn();
  await page.getByRole("link", { name: "Sets", exact: true }).click();
  await page.getByRole("link", { name: "animals" }).click();
  await page.getByRole("button", { name: "Make a link" }).click();
  await page.getByRole("button", { name: "Revoke" }).waitFor();
  await inspect(page, "set");

  let held = true;
  judge.script = () => until(() => !held);
  await page.getByLabel("Most model calls").fill("2");
  await page.getByRole("button", { name: "Write 2 and compile all" }).click();
  await page.getByRole("button", { name: "Cancel" }).waitFor();
  held = false;
  await page.getByText("Raise the budget").waitFor();
  await inspect(page, "job");
  await page.getByLabel("Most model calls").fill("20");
  await page.getByRole("button", { name: "Take up the rest" }).click();
  await page.getByText("done", { exact: true }).waitFor();

  await page.getByRole("link", { name: "animals" }).click();
  await page.getByText("Compiled by scripted").first().waitFor();
  for (const name of ["sets", "usage", "docs"]) {
    await page.goto(`/${name}`);
    await inspect(page, name);
  }
});
