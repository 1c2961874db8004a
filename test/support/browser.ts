import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { signInLink } from "../../src/features/keys/seal.ts";
import { localSetup } from "./local.ts";

/** Text that would run, or change the page, if it were taken for markup. */
export const markup = '</textarea><img src=x onerror="alert(1)"><b id="injected">婴儿发烧</b>';

function findChromium() {
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) =>
    ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)),
  );
  const found = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!found) throw new Error("Install Chromium, or set CHROMIUM to its path.");
  return found;
}

/** The built service, a scripted judge and a Chromium page. A dialog, a script error or a broken policy fails the test. */
export async function browserSetup({ settings, javaScriptEnabled = true } = {}) {
  const local = await localSetup();
  const service = await local.start(settings);
  const browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] });
  const page = await browser.newPage({ baseURL: service.url, javaScriptEnabled });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(service.url) || faults.push(request.url()));
  page.on("dialog", (dialog) => {
    if (dialog.type() !== "confirm") faults.push(dialog.message());
    return dialog.accept();
  });
  onTestFinished(async () => {
    await browser.close();
    expect(faults).toEqual([]);
  });

  async function signIn() {
    await page.goto(await signInLink(service.url, service.key));
    await page.getByRole("button", { name: "Sign out" }).waitFor();
  }
  return { ...local, ...service, page, signIn };
}

/** Tabs to a control and presses Enter on it, as someone with no mouse would. */
export async function byKeyboard(page, role, name) {
  const control = page.getByRole(role, { name }).first();
  for (let presses = 0; !(await control.evaluate((element) => element === document.activeElement)); presses++) {
    expect(presses, `Tab never reached ${name}`).toBeLessThan(100);
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press("Enter");
}

export const shownText = (page) => page.locator("main").innerText();

const screens = { desktop: { width: 1280, height: 800 }, phone: { width: 375, height: 740 } };

/** Checks the page on both screens and in both schemes. With SCREENSHOTS set to a folder, it saves each there. */
export async function inspect(page, name) {
  await page.waitForLoadState();
  expect(await page.locator("#injected").count()).toBe(0);
  await page.evaluate(axe.source);
  for (const [screen, size] of Object.entries(screens)) {
    for (const colorScheme of ["light", "dark"]) {
      const view = `${name}-${screen}-${colorScheme}`;
      await page.setViewportSize(size);
      await page.emulateMedia({ colorScheme });
      const folder = process.env.SCREENSHOTS;
      if (folder) await page.screenshot({ path: join(folder, `${view}.png`), fullPage: true, caret: "initial" });
      const { violations } = await page.evaluate("axe.run({ preload: false, resultTypes: ['violations'] })");
      expect
        .soft(
          violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
          view,
        )
        .toEqual([]);
      expect.soft(await page.evaluate("document.documentElement.scrollWidth"), view).toBe(size.width);
    }
  }
  await page.setViewportSize(screens.desktop);
}

export async function importRows(client, name, rows) {
  const { id } = await client.createSet({ name });
  await client.putRows(id, { start: 0, rows });
  return client.finishSet(id, { items: rows.length });
}
