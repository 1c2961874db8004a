import { expect } from "vitest";
import { fresh, get, pause, post, quarters } from "./service.ts";

export const rowsOf = (count, more = {}) =>
  Array.from({ length: count }, () => ({ prompt: fresh(), rubric: quarters, responses: ["An ant."], ...more }));

export async function ended({ id }) {
  for (let waitMs = 30; ; waitMs = Math.min(200, 1.3 * waitMs)) {
    const { body } = await get(`/v1/audits/${id}`);
    if (body.status !== "running") return body;
    await pause(waitMs);
  }
}

export async function runAudit(task, rows, more = {}) {
  const { status, body } = await post("/v1/audits", { task, rows, ...more });
  expect(status, body.detail).toBe(200);
  return ended(body);
}

export const answersOf = async ({ id }, query = "") =>
  (await get(`/v1/audits/${id}/rows${query}`)).body.rows[0].answers;
