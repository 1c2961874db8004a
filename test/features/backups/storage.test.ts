import { env } from "cloudflare:workers";
import { describe, expect, it, onTestFinished } from "vitest";
import { columnsByTable } from "../../../src/store/all-tables.ts";
import { fresh, get, judge, pause, post, score, send } from "../../support/service.ts";

async function breakDatabase(fault, mend) {
  await env.DB.exec(fault);
  onTestFinished(() => env.DB.exec(mend));
}

it("knows every table and column, so that a backup leaves none out", async () => {
  const { results } = await env.DB.prepare(
    "select name from sqlite_master where type = 'table' and name not glob '_cf_*' and name not in ('d1_migrations', 'sqlite_sequence')",
  ).all();
  expect(Object.keys(columnsByTable).sort()).toEqual(results.map(({ name }) => name).sort());
  for (const [table, columns] of Object.entries(columnsByTable)) {
    const stored = await env.DB.prepare(`pragma table_info(${table})`).all();
    expect(stored.results.map(({ name }) => name).sort()).toEqual(columns.toSorted());
  }
});

it("prunes only verdicts older than asked, which are then paid for again", async () => {
  const [old, recent] = [fresh(), fresh()].map((prompt) => ({ prompt, responses: ["ant"] }));
  await score(old);
  await env.DB.exec("update verdicts set created_at = 5 where rowid = (select max(rowid) from verdicts)");
  await score(recent);
  const before = (await get("/v1/status")).body.storage;
  expect(before).toMatchObject({ fault: null, bytes: expect.toSatisfy((bytes) => bytes > 10_000) });
  expect((await post("/v1/prune", { before: 6, dry_run: true })).body).toEqual({ verdicts: 1 });
  expect((await post("/v1/prune", { before: 6 })).body).toEqual({ verdicts: 1 });
  expect((await get("/v1/status")).body.storage.rows.verdicts).toBe(before.rows.verdicts - 1);
  expect([(await score(old)).body.usage.judge_calls, (await score(recent)).body.usage.judge_calls]).toEqual([1, 0]);
});

it("deletes a run with the text that it kept, and frees its name", async () => {
  const [run, secret] = [fresh(), fresh()];
  await send("PUT", `/v1/runs/${run}/monitor`, { keep_text: true });
  await score({ responses: [secret, "ant"] }, { run });
  while (!(await get(`/v1/runs/${run}/groups`)).text.includes(secret)) await pause(10);
  await send("DELETE", `/v1/runs/${run}`);
  expect((await get(`/v1/runs/${run}`)).status).toBe(404);
  expect(JSON.stringify(await env.DB.prepare("select * from run_groups").all())).not.toContain(secret);
  expect((await score({ responses: ["ant"] }, { run, method: "single" })).status).toBe(200);
});

it("pages a backup by size, and refuses to restore a column that it does not have", async () => {
  const start = (await get("/v1/backup")).body.last.verdicts;
  const rows = Array.from({ length: 4 }, () => [
    fresh(),
    JSON.stringify([{ value: 1, reason: "长".repeat(300_000) }]),
    Date.now(),
  ]);
  const page = { table: "verdicts", columns: ["key", "findings", "created_at"], rows };
  for (const _ of [1, 2]) expect((await send("PUT", "/v1/backup/rows", page)).status).toBe(200);
  const read = async (after) => (await get(`/v1/backup/rows?table=verdicts&after=${after}&last=${start + 4}`)).body;
  const first = await read(start);
  expect([first.rows.length, await read(first.next)]).toMatchObject([3, { rows: [rows[3]], next: null }]);
  expect((await send("PUT", "/v1/backup/rows", { ...page, columns: ['key") --'], rows: [] })).body.detail).toContain(
    "no such column",
  );
});

it("does not restore as ready a set whose rows the backup missed, and names a row that has no parent", async () => {
  const id = `st_${fresh()}`;
  const restore = (table, row) =>
    send("PUT", "/v1/backup/rows", { table, columns: Object.keys(row), rows: [Object.values(row)] });
  const item = { set_id: id, position: 0, tags: "[]" };
  expect((await restore("set_items", item)).body).toMatchObject({
    status: 422,
    detail: expect.stringContaining("set_items"),
  });
  await restore("sets", { id, name: id, status: "ready", items: 2, version: 0, created_at: 0 });
  await restore("set_items", item);
  await post("/v1/backup/restored");
  expect((await get(`/v1/sets/${id}`)).body.status).toBe("importing");
});

describe("when the database fails", () => {
  it("returns judged rewards though it is full, and says so", async () => {
    await breakDatabase(
      "create trigger full before insert on verdicts begin select raise(fail, 'Exceeded maximum DB size'); end",
      "drop trigger full",
    );
    const { rewards, body } = await score({ responses: ["ant", "ant bee"] });
    expect([rewards, body.warnings]).toEqual([[0.25, 0.5], [expect.stringContaining("database refused a write")]]);
    expect((await get("/v1/status")).body.storage.fault).toContain("Exceeded maximum DB size");
  });

  it("goes on judging though verdicts cannot be read, and never takes that for a missing verdict", async () => {
    const group = { prompt: fresh(), responses: ["ant"] };
    const { rubric_id, results } = await score(group);
    await breakDatabase("alter table verdicts rename to away", "alter table away rename to verdicts");
    expect(await score(group)).toMatchObject({ rewards: [0.25], body: { warnings: [expect.any(String)] } });
    const rescored = await post("/v1/rescore", {
      method: "explicit",
      groups: [{ rubric: rubric_id, response_ids: [results[0].response_id] }],
    });
    expect(rescored.body).toMatchObject({ status: 503, code: "storage_unavailable", retryable: true });
  });

  it("lets nobody in whose key cannot be checked, and asks them to come back", async () => {
    const { key } = (await post("/v1/keys", { name: "trainer" })).body;
    await breakDatabase("alter table keys rename to away", "alter table away rename to keys");
    const { body, headers } = await score({ responses: ["ant"] }, {}, { key });
    expect([body.code, headers.get("retry-after"), judge.calls]).toEqual(["storage_unavailable", "5", []]);
  });
});
