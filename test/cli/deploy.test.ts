import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { localSetup } from "../support/local.ts";
import { unfaulted } from "../support/scripted-judge.ts";

/** Answers as Wrangler 4.86's source does, notes each call, and "deploys" to a local service. */
const scriptedWrangler = `#!/usr/bin/env node
const fs = require("node:fs");
const { NOTES, TARGET, LOGGED_OUT, WRANGLER_OUTPUT_FILE_PATH } = process.env;
const command = process.argv.slice(2).join(" ");
const earlier = fs.readFileSync(NOTES, "utf8");
const read = (file) => fs.existsSync(file) && fs.readFileSync(file, "utf8");
fs.appendFileSync(NOTES, JSON.stringify({ command, config: read("wrangler.toml"), secrets: JSON.parse(read("secrets.json")) }) + "\\n");
const fail = (message) => { console.error(message); process.exit(1); };
if (LOGGED_OUT) fail("Not logged in.");
if (command === "secret list" && !earlier.includes('"deploy')) fail('Worker "mine" not found.');
if (command === "secret list") console.log('[{"name":"RUBRICATE_ADMIN_KEY"},{"name":"JUDGE_BASE_URL"},{"name":"JUDGE_API_KEY"}]');
if (command === "d1 list --json") console.log(earlier.includes("d1 create") ? '[{"name":"mine","uuid":"id-1"}]' : "[]");
if (command.startsWith("deploy")) fs.appendFileSync(WRANGLER_OUTPUT_FILE_PATH, JSON.stringify({ type: "deploy", targets: [TARGET] }) + "\\n");
`;

async function setUp() {
  const { folder, judge, run, start, write } = await localSetup();
  const { url, key } = await start();
  judge.script = ({ kind, answer, items }) =>
    kind === "verdicts" ? unfaulted(items, () => answer.includes("100")) : undefined;
  chmodSync(join(folder, write("wrangler", scriptedWrangler)), 0o755);
  const NOTES = join(folder, write("notes.jsonl", ""));
  const env = { PATH: `${folder}:${process.env.PATH}`, NOTES, TARGET: url, JUDGE_BASE_URL: "https://judge.example/v1" };
  const calls = () => readFileSync(NOTES, "utf8").split("\n").filter(Boolean).map(JSON.parse);
  return { key, calls, deploy: (more) => run(["deploy", "--name", "mine"], { ...env, ...more }) };
}

it("makes the database, migrates before it deploys, tests the result, and keeps the key next time", async () => {
  const { key, calls, deploy } = await setUp();
  expect(await deploy({ RUBRICATE_ADMIN_KEY: key, OTHER_SECRET: "no" })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("ok    Scores"),
  });
  expect(
    calls()
      .map(({ command }) => command)
      .slice(2),
  ).toEqual([
    "d1 create mine",
    "d1 list --json",
    "d1 migrations apply DB --remote",
    "deploy --secrets-file secrets.json",
  ]);
  const { config, secrets } = calls().at(-1);
  expect(config).toMatch(/^name = "mine"[\s\S]*database_name = "mine"\ndatabase_id = "id-1"/);
  expect(Object.keys(secrets).sort()).toEqual([
    "JUDGE_BASE_URL",
    "JUDGE_MODEL",
    "JUDGE_RETRY_DELAY_MS",
    "RUBRICATE_ADMIN_KEY",
  ]);

  expect((await deploy({ RUBRICATE_KEY: key })).stderr).toContain("holds a JUDGE_API_KEY");
  expect((await deploy({ RUBRICATE_KEY: key, JUDGE_BASE_URL: "" })).code).toBe(0);
  expect(calls().at(-1).secrets).not.toHaveProperty("RUBRICATE_ADMIN_KEY");
  expect(calls().filter(({ command }) => command.startsWith("d1 create"))).toHaveLength(1);
});

it("changes nothing when it cannot work, and shows a key that it makes", async () => {
  const { calls, deploy } = await setUp();
  expect((await deploy({ JUDGE_BASE_URL: "http://127.0.0.1:8000/v1" })).stderr).toContain("Cloudflare cannot reach");
  expect((await deploy({ LOGGED_OUT: "1" })).stderr).toContain("wrangler login");
  expect(calls().map(({ command }) => command)).toEqual(["secret list"]);
  // The local service does not know the new key, so the smoke test must fail.
  const { code, stdout } = await deploy();
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(new RegExp(`${calls().at(-1).secrets.RUBRICATE_ADMIN_KEY}[\\s\\S]*FAIL  Key`)),
  ]);
});
