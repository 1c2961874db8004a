import { expect, it } from "vitest";
import { routes } from "../../src/api/routes.ts";
import { get } from "../support/service.ts";

it("describes every route in OpenAPI, with no dangling reference", async () => {
  const { body, text } = await get("/openapi.json", { key: null });
  for (const { method, path } of routes) expect(body.paths[path][method].responses[200]).toBeDefined();
  for (const [, name] of text.matchAll(/"#\/components\/schemas\/(\w+)"/g))
    expect(body.components.schemas).toHaveProperty(name);
  expect(body.paths["/v1/rewards"].post.requestBody.content["application/json"].schema.required).toEqual(["groups"]);
});

it("serves a readable reference with no script", async () => {
  const { text, headers } = await get("/docs", { key: null });
  for (const part of ["POST /v1/rewards", "items_per_call", "failure_clause", 'id="budget_spent"'])
    expect(text).toContain(part);
  expect(text).not.toContain("<script");
  expect(headers.get("content-security-policy")).toContain("default-src 'none'");
});
