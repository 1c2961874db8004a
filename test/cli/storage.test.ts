import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, it } from "vitest";
import { version } from "../../package.json";
import { localSetup } from "../support/local.ts";
import { contents, fill } from "../support/whole-service.ts";

const fixtures = resolve("test/fixtures");

it("restores a backup whole, and refuses a damaged one or a service in use", async () => {
  const { folder, run, start, write } = await localSetup();
  const first = await start();
  const handles = await fill(first.client);
  expect(await run(["backup", "all.gz"])).toMatchObject({ code: 0 });
  const stored = await contents(first, handles);
  expect(stored.verdicts[0].rewards).toEqual([0.25, 1, 0.25, 1, 0.25, 1, 0.25, 1]);

  const cut = write("cut.gz", readFileSync(join(folder, "all.gz")).subarray(0, -6));
  const [status, ...refused] = await Promise.all(
    [["status"], ["backup", "all.gz"], ["restore", "all.gz"], ["restore", cut]].map((args) => run(args)),
  );
  expect(status.stdout).toMatch(/Storage: 0\.\d MB.*\nWrites: +accepted[\s\S]*audits +│ 1 /);
  expect(refused.map(({ stderr }) => stderr)).toEqual(
    ["exists", "already has keys", "cannot be read as a backup"].map((words) => expect.stringContaining(words)),
  );

  const elsewhere = { RUBRICATE_DATA: join(folder, "restored") };
  const second = await start(elsewhere);
  expect(await run(["restore", "all.gz"], elsewhere)).toMatchObject({ code: 0 });
  expect(await contents(second, handles)).toEqual(stored);
  const mistyped = await run(["prune", "--older-than", "0", "--data", "typo"], {
    RUBRICATE_URL: first.url,
    RUBRICATE_KEY: first.key,
  });
  expect(mistyped).toMatchObject({ code: 1, stderr: expect.stringContaining("holds no service's data") });
  expect((await run(["prune", "--older-than", "1"])).stdout).toBe("Deleted 0 verdicts.\n");
  expect((await run(["prune", "--older-than", "0"])).stdout).toBe("Deleted 20 verdicts.\n");
});

/** Run once for each release, with WRITE_FIXTURE=1. What it writes is never changed afterwards. */
it.runIf(process.env.WRITE_FIXTURE)("writes this version's fixture", async () => {
  const { folder, run, start } = await localSetup();
  const service = await start();
  const handles = await fill(service.client);
  const own = join(fixtures, version);
  mkdirSync(own, { recursive: true });
  expect((await run(["backup", join(own, "backup.jsonl.gz")])).code).toBe(0);
  const stored = await contents(service, handles);
  await service.stop();
  execFileSync("tar", ["-czf", join(own, "data.tar.gz"), "-C", folder, "data"]);
  writeFileSync(join(own, "contents.json"), JSON.stringify({ judge: service.judgeUrl, handles, stored }));
});

it.each(readdirSync(fixtures))("opens the data folder and the backup of version %s, whole", async (name) => {
  const { folder, run, start } = await localSetup();
  const { judge, handles, stored } = JSON.parse(readFileSync(join(fixtures, name, "contents.json"), "utf8"));
  execFileSync("tar", ["-xzf", join(fixtures, name, "data.tar.gz"), "-C", folder]);
  // A verdict's key covers its judge's address. Nothing here calls it.
  const settings = { JUDGE_BASE_URL: judge };
  const elsewhere = { ...settings, RUBRICATE_DATA: join(folder, "restored") };
  const [opened, restored] = await Promise.all([start(settings), start(elsewhere)]);
  await run(["restore", join(fixtures, name, "backup.jsonl.gz")], elsewhere);
  expect(await contents(opened, handles)).toMatchObject(stored);
  expect(await contents(restored, handles)).toMatchObject(stored);
});
