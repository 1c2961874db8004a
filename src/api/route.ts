import type { OpenAPIHono } from "@hono/zod-openapi";
import type { Context } from "hono";
import { bodyLimit } from "hono/body-limit";
import { z } from "zod";
import { refuseHugeJson } from "../core/json-limits.ts";
import { limits } from "../core/limits.ts";
import { Problem } from "../core/problem.ts";
import { validate } from "../core/validate.ts";
import type { Env } from "../features/env.ts";
import { type ApiKey, allows, authorize } from "../features/keys/auth.ts";
import { type Database, openDatabase } from "../store/database.ts";
import type { Scope } from "../store/tables.ts";
import { admit, holdRead } from "./admission.ts";
import { problemSchema } from "./errors.ts";
import { readQuery } from "./query.ts";

export type App = OpenAPIHono<{ Bindings: Env }>;

interface Call<Body, Query> {
  env: Env;
  db: Database;
  request: Request;
  keyId: string;
  mayWrite: boolean;
  body: Body;
  query: Query;
  /** The path's `{id}` or `{name}`. */
  id: string;
}

type Output<Schema> = Schema extends z.ZodType ? z.output<Schema> : undefined;

/** One description serves validation, authorization, the OpenAPI document and the client's types. */
export interface Route<
  Body extends z.ZodType | undefined = z.ZodType | undefined,
  Query extends z.ZodObject | undefined = z.ZodObject | undefined,
  Reply extends z.ZodType = z.ZodType,
> {
  method: "get" | "post" | "put" | "delete";
  path: string;
  scope: Scope;
  summary: string;
  body?: Body;
  query?: Query;
  reply: Reply;
  /** For a reply that JSON.stringify would write wrongly. */
  serialize?(reply: unknown): string;
  handle(call: Call<Output<Body>, Output<Query>>): Promise<z.output<Reply>>;
}

export function route<
  Reply extends z.ZodType,
  Body extends z.ZodType | undefined = undefined,
  Query extends z.ZodObject | undefined = undefined,
>(description: Route<Body, Query, Reply>): Route<Body, Query, Reply> {
  return description;
}

const withinLimit = bodyLimit({
  maxSize: limits.bodyBytes,
  onError() {
    throw new Problem("too_large", `A body may hold ${limits.bodyBytes / 2 ** 20} MiB. Send fewer groups at a time.`);
  },
});

const noQuery = z.strictObject({}, { error: "is not a parameter of this route. Options go in the body." });

export function mount(app: App, route: Route): void {
  document(app, route);
  app.on(route.method, route.path.replace(/\{\w+\}/, ":id"), async (c) => {
    const key = await authorize(c.env, c.req.raw, route.scope);
    const reply = await admit(c.env, key.id, c.req.raw, () => answer(c, route, key));
    return c.body((route.serialize ?? JSON.stringify)(reply), 200, { "content-type": "application/json" });
  });
}

async function answer(c: Context<{ Bindings: Env }>, route: Route, key: ApiKey): Promise<unknown> {
  const querySchema = route.query ?? noQuery;
  const query = validate(querySchema, readQuery(c.req.queries(), querySchema), "invalid_request");
  const bytes = route.body ? await readBytes(c) : new ArrayBuffer(0);
  return holdRead(c.env, c.req.raw, bytes.byteLength, () =>
    route.handle({
      ...callerOf(c, key),
      body: route.body && validate(route.body, parseJson(bytes), "invalid_request"),
      query,
      id: c.req.param("id") ?? "",
    }),
  );
}

export function callerOf({ env, req }: Context, { id, scopes }: ApiKey) {
  return { env, db: openDatabase(env), request: req.raw, keyId: id, mayWrite: allows(scopes, "write") };
}

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: false });

async function readBytes(c: Context): Promise<ArrayBuffer> {
  await withinLimit(c, async () => {});
  return c.req.raw.arrayBuffer();
}

/** Whatever the content type, since `curl -d` sends the wrong one. */
function parseJson(bytes: ArrayBuffer): unknown {
  try {
    const text = utf8.decode(bytes);
    refuseHugeJson(text);
    return text === "" ? {} : JSON.parse(text);
  } catch (error) {
    if (error instanceof Problem) throw error;
    throw new Problem("malformed_json", `Send JSON in UTF-8, with no NaN or Infinity. ${(error as Error).message}`);
  }
}

function document(app: App, { method, path, scope, summary, body, query, reply }: Route): void {
  const parameter = /\{(\w+)\}/.exec(path)?.[1];
  app.openAPIRegistry.registerPath({
    method,
    path,
    summary,
    description: `Needs a key with the scope \`${scope}\`.`,
    security: [{ bearer: [] }, { basic: [] }],
    request: {
      params: parameter ? z.object({ [parameter]: z.string() }) : undefined,
      query,
      body: body && { required: true, content: { "application/json": { schema: body } } },
    },
    responses: {
      200: { description: "Success", content: { "application/json": { schema: reply } } },
      default: {
        description: "An RFC 9457 problem",
        content: { "application/problem+json": { schema: problemSchema } },
      },
    },
  });
}
