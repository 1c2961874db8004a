import { env } from "cloudflare:workers";
import { expect, it } from "vitest";
import { readRow } from "../../src/core/rubric/read-row.ts";
import { openDatabase } from "../../src/store/database.ts";
import { findRubric, storeRubrics } from "../../src/store/rubrics.ts";
import { fresh, get, post, quarters, score } from "../support/service.ts";
import { makeSet } from "../support/sets.ts";

const rubric = { criteria: quarters, dimensions: [{ description: "All.", criteria: [0, 1, 2, 3] }] };
const origins = { origin: { generator: "writer" }, compilation_origin: { generator: "compiler" } };
const scoringKey = async () => (await post("/v1/keys", { name: fresh(), scopes: ["score"] })).body.key;

it.each([
  ["its own dimensions", rubric],
  ["dimensions compiled on first use", quarters],
])("a writer's copy replaces a score-only key's that had %s, and then stays", async (_, given) => {
  const [prompt, key] = [fresh(), await scoringKey()];
  const use = (spelling) =>
    score({ prompt: spelling, rubric: given, responses: ["ant"] }, { method: "protocol" }, { key });
  const { rubric_id } = (await use(`  ${prompt}\n`)).body.groups[0];
  expect((await get(`/v1/rubrics/${rubric_id}`)).body.origin).toEqual({});
  const set = await makeSet([{ prompt, rubric, ...origins }]);
  await use(`\n${prompt}`);
  await post("/v1/rubrics", { prompt: `${prompt} `, rubric });
  const [row] = (await get(`/v1/sets/${set}/rows`)).body.rows;
  expect(row).toMatchObject({ rubric_id, prompt: [{ content: prompt }], ...origins });
});

it.each([
  ["the same", rubric],
  ["other", { ...rubric, dimensions: [{ description: "Any.", criteria: [0, 1, 2, 3] }] }],
  ["no", quarters],
])("in one batch, a writer's copy wins over an earlier one with %s dimensions", async (_, given) => {
  const [db, prompt] = [openDatabase(env), fresh()];
  const theirs = { ...readRow({ prompt: ` ${prompt}`, rubric: given }, []), provisional: true };
  const ours = { ...readRow({ prompt, rubric, ...origins }, []), provisional: false };
  await storeRubrics(db, [theirs, ours, theirs]);
  const { origin, compilation } = ours;
  expect(await findRubric(db, ours.rubric.id)).toEqual({ rubric: ours.rubric, origin, compilation });
});
