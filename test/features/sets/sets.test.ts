import { describe, expect, it } from "vitest";
import { fresh, get, post, quarters, score, send } from "../../support/service.ts";
import { makeSet, runJob } from "../../support/sets.ts";

const rowsOf = async (set) => (await get(`/v1/sets/${set}/rows`)).body.rows;

describe("a set", () => {
  it("keeps its rows in order, repeats and bare questions too, and its rubrics can be scored by id", async () => {
    const row = { id: 7, question: fresh(), rubrics: quarters, reference_answer: "ant", example_tags: ["zoo"] };
    const set = await makeSet([row, "Why?", row]);
    const rows = await rowsOf(set);
    expect(rows).toMatchObject([
      { id: "7", reference: "ant", tags: ["zoo"] },
      { prompt: [{ content: "Why?" }] },
      rows[0],
    ]);
    expect((await get(`/v1/sets/${set}`)).body).toMatchObject({ items: 3, with_rubric: 2, compiled: 0 });
    expect((await score({ prompt: null, rubric: rows[0].rubric_id, responses: ["ant"] })).rewards).toEqual([0.25]);
  });

  it("takes a resent batch once, refuses a bad one whole, and cannot finish with a gap", async () => {
    const name = fresh();
    await post("/v1/sets", { name });
    const put = (start, rows) => send("PUT", `/v1/sets/${name}/rows`, { start, rows });
    await Promise.all([put(2, ["C"]), put(2, ["C"])]);
    expect((await put(0, ["A", { prompt: "B", rubric: [] }])).body.pointer).toBe("/rows/1/rubric");
    expect((await post(`/v1/sets/${name}/finish`, { items: 3 })).body.detail).toContain("has 1 rows");
    expect((await post("/v1/shares", { set: name })).status).toBe(409);
    await put(0, ["A", "B"]);
    expect((await post(`/v1/sets/${name}/finish`, { items: 3 })).body.status).toBe("ready");
    expect([(await put(0, ["Z"])).status, (await post("/v1/sets", { name })).status]).toEqual([409, 409]);
  });

  it("may hold a rubric for any prompt, which each request must then bring", async () => {
    const [{ rubric_id }] = await rowsOf(
      await makeSet([{ prompt: [], rubric: [...quarters, { text: fresh(), weight: 0 }] }]),
    );
    expect((await score({ prompt: null, rubric: rubric_id, responses: ["ant"] })).body.pointer).toBe(
      "/groups/0/prompt",
    );
    const replies = await Promise.all(
      [1, 2, 3].map(() => score({ rubric: rubric_id, responses: ["ant"] }, { method: "protocol" })),
    );
    expect(replies.map(({ rewards }) => rewards[0])).toEqual([0.25, 0.25, 0.25]);
    expect(replies.reduce((calls, { body }) => calls + body.usage.generator_calls, 0)).toBe(1);
    expect((await post("/v1/trainers/slime", { prompt: fresh(), response: "ant", label: rubric_id })).body).toBe(0.25);
  });
});

describe("a share", () => {
  const share = async (set, options) => (await post("/v1/shares", { set, ...options })).body;
  const open = (path, accept = "*/*") => get(path, { key: null, headers: { accept } });
  const download = async ({ path }) =>
    (await open(path)).text
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));

  it("needs no key, leaves references out unless asked, and is gone the moment it is revoked", async () => {
    const set = await makeSet([{ prompt: fresh(), rubric: quarters, reference: "THE ANSWER" }]);
    const [plain, full] = [await share(set), await share(set, { with_references: true })];
    const forms = ({ path }) => Promise.all([open(path), open(path, "text/html"), open(`${path}/rubrics.jsonl`)]);
    expect(plain.path).toMatch(/^\/s\/[0-9a-f]{40}$/);
    for (const { text, headers } of await forms(plain)) {
      expect([text.includes("[[ant]]"), text.includes("THE ANSWER"), headers.get("cache-control")]).toEqual([
        true,
        false,
        "no-store",
      ]);
    }
    await send("DELETE", `/v1/shares/${plain.id}`);
    expect((await forms(plain)).map(({ status }) => status)).toEqual([404, 404, 404]);
    expect((await forms(full)).map(({ text }) => text.includes("THE ANSWER"))).toEqual([true, true, true]);
    await send("DELETE", `/v1/sets/${set}`);
    expect((await open(full.path)).status).toBe(404);
  });

  it("stays as it was when the set is later generated and compiled", async () => {
    const set = await makeSet([fresh(), { prompt: fresh(), rubric: quarters }]);
    const early = await share(set);
    const before = await download(early);
    await runJob({ set, kind: "generate", compile: true });
    const late = await share(set);
    expect(await download(early)).toEqual(before);
    expect(before.map((row) => [Boolean(row.rubric), row.compilation_id])).toEqual([
      [false, undefined],
      [true, undefined],
    ]);
    expect(await download(late)).toEqual(await rowsOf(set));
    expect((await download(late)).map((row) => row.rubric.dimensions.length)).toEqual([2, 2]);
  });

  it("shows markup as text, a page at a time, and downloads every row", async () => {
    const rows = Array.from({ length: 501 }, (_, index) => ({
      prompt: `<b>问题 ${index}`,
      rubric: ["<script>alert(1)</script>"],
    }));
    const link = await share(await makeSet(rows));
    const { text } = await open(`${link.path}?page=26`, "text/html");
    expect(text).toContain("&lt;b&gt;问题 500");
    expect(text).not.toMatch(/<script>|<b>|问题 499/);
    expect((await download(link)).map(({ prompt }) => prompt[0].content)).toEqual(rows.map(({ prompt }) => prompt));
  });
});
