import { expect } from "vitest";
import { fresh, get, pause, post, send } from "./service.ts";

export async function makeSet(rows) {
  const { id } = (await post("/v1/sets", { name: fresh() })).body;
  for (let start = 0; start < rows.length; start += 500) {
    expect((await send("PUT", `/v1/sets/${id}/rows`, { start, rows: rows.slice(start, start + 500) })).status).toBe(
      200,
    );
  }
  await post(`/v1/sets/${id}/finish`, { items: rows.length });
  return id;
}

export async function settled(job) {
  for (let waitMs = 30; ; waitMs = Math.min(200, 1.3 * waitMs)) {
    const { body } = await get(`/v1/jobs/${job.id}`);
    if (body.status !== "running") return body;
    await pause(waitMs);
  }
}

export const runJob = async (request) => settled((await post("/v1/jobs", request)).body);
