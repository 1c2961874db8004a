import { env } from "cloudflare:workers";
import app from "../../src/index.ts";
import { ScriptedJudge } from "./scripted-judge.ts";

export const judge = new ScriptedJudge();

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

/** Tests share one database, so each takes a prompt or name that no other has. */
export const fresh = () => `q-${crypto.randomUUID()}`;

/** Criteria that the scripted judge finds met when the response has the word. */
export function criteriaOf(weights) {
  return Object.entries(weights).map(([word, weight]) => ({ text: `Says [[${word}]].`, weight }));
}

export const quarters = criteriaOf({ ant: 1, bee: 1, cow: 1, dog: 1 });

/** Scores one group, under `explicit` unless told otherwise. */
export async function score(group, options = {}, connection) {
  const groups = [{ prompt: fresh(), rubric: quarters, ...group }];
  const reply = await post("/v1/rewards", { method: "explicit", ...options, groups }, connection);
  return { ...reply, ...reply.body.groups?.[0] };
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Holds the judge's answers back until `open` is called. */
export function holdJudge(applies = () => true) {
  let held = true;
  judge.script = async (call) => {
    while (held && applies(call)) await pause(2);
  };
  return () => {
    held = false;
  };
}
