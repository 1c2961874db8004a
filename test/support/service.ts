import { env } from "cloudflare:workers";
import app from "../../src/index.ts";
import { fresh, quarters } from "./scoring.ts";

export * from "./scoring.ts";

export async function send(method, path, body, { key = "admin-key", headers = {}, bindings = env } = {}) {
  const response = await app.fetch(
    new Request(`http://service.test${path}`, {
      method,
      headers: { ...(key && { authorization: `Bearer ${key}` }), ...headers },
      body: typeof body === "string" ? body : JSON.stringify(body),
    }),
    bindings,
  );
  const text = new TextDecoder().decode(await response.arrayBuffer());
  const isJson = /[/+]json/.test(response.headers.get("content-type"));
  return { status: response.status, headers: response.headers, text, body: isJson ? JSON.parse(text) : undefined };
}

export const post = (path, body, options) => send("POST", path, body, options);
export const get = (path, options) => send("GET", path, undefined, options);

/** Scores one group, under `explicit` unless told otherwise. */
export async function score(group, options = {}, connection) {
  const groups = [{ prompt: fresh(), rubric: quarters, ...group }];
  const reply = await post("/v1/rewards", { method: "explicit", ...options, groups }, connection);
  return { ...reply, ...reply.body.groups?.[0] };
}
