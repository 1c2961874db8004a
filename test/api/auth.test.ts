import { env } from "cloudflare:workers";
import { expect, it } from "vitest";
import { routes } from "../../src/api/routes.ts";
import app from "../../src/index.ts";
import { scopes } from "../../src/store/tables.ts";
import { get, post, score, send } from "../support/service.ts";

const makeKey = async (scope) => (await post("/v1/keys", { name: scope, scopes: [scope] })).body;

it("guards every route against no key, a wrong key, a revoked key and each other scope", async () => {
  const keys = await Promise.all(scopes.map(makeKey));
  const revoked = await makeKey("admin");
  await send("DELETE", `/v1/keys/${revoked.id}`);
  for (const { method, path, scope } of routes) {
    const statusWith = async (key) =>
      (await send(method.toUpperCase(), path.replace(/\{\w+\}/, "x"), method === "get" ? undefined : "?", { key }))
        .status;
    expect(await Promise.all([null, "wrong", revoked.key].map(statusWith)), path).toEqual([401, 401, 401]);
    for (const { key, name } of keys) {
      expect((await statusWith(key)) === 403, `${name} on ${path}`).toBe(name !== scope && name !== "admin");
    }
  }
});

it("leaves open only the health check, the reference, the demo, signing in and share links", async () => {
  const open = new Set();
  for (const { method, path } of app.routes.filter(({ method }) => method !== "ALL")) {
    const options = { key: null, headers: { origin: "http://service.test" } };
    const { status } = await send(method, path.replace(/:\w+/g, "x"), undefined, options);
    if (status !== 401 && !path.startsWith("/assets/")) open.add(path);
  }
  expect([...open]).toEqual([
    "/healthz",
    "/openapi.json",
    "/",
    "/docs",
    "/s/:token",
    "/s/:token/rubrics.jsonl",
    "/s/:token/rows/:number",
    "/sign-in",
    "/sign-out",
  ]);
});

it("lets a trainer's key score, and neither read nor change what is stored", () => {
  const reachable = routes.filter(({ scope }) => scope === "score").map(({ path }) => path.slice(4));
  expect(reachable).toEqual([
    "rewards",
    "judge",
    "aggregate",
    "rescore",
    "trainers/openrlhf",
    "trainers/slime",
    "select",
    "judges",
  ]);
});

it("takes the key as a Basic password, and stores only its hash", async () => {
  const { key } = (await post("/v1/keys", { name: "trainer" })).body;
  const headers = { authorization: `Basic ${btoa(`anyone:${key}`)}` };
  expect((await score({ responses: ["ant"] }, {}, { headers })).rewards).toEqual([0.25]);
  expect(JSON.stringify((await env.DB.prepare("select * from keys").all()).results)).not.toContain(key);
  expect((await get("/v1/keys")).text).not.toMatch(/rk_|hash/);
});

it("refuses everything until the first key is set", async () => {
  const bindings = { ...env, RUBRICATE_ADMIN_KEY: "" };
  expect((await get("/v1/keys", { bindings, key: " " })).body).toMatchObject({ status: 503, code: "not_configured" });
  expect((await get("/healthz", { bindings, key: null })).status).toBe(200);
});
