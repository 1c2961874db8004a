import type { Context } from "hono";
import type { BodyData } from "hono/utils/body";
import type { z } from "zod";
import type { Route } from "../../api/route.ts";
import { callerOf } from "../../api/route.ts";
import { Problem } from "../../core/problem.ts";
import { validate } from "../../core/validate.ts";
import type { Env } from "../../features/env.ts";
import { type ApiKey, allows, withScope } from "../../features/keys/auth.ts";
import type { Scope } from "../../store/tables.ts";

export interface PageEnv {
  Bindings: Env;
  /** The key that the visitor signed in with. */
  Variables: { apiKey?: ApiKey };
}
export type PageContext = Context<PageEnv>;

export function may(c: PageContext, scope: Scope): boolean {
  return allows(c.var.apiKey?.scopes ?? [], scope);
}

/** Owner pages read and act only through the API's routes, so they need the same scopes and pass the same checks. */
export function callApi<Reply extends z.ZodType>(
  c: PageContext,
  route: Route<z.ZodType | undefined, z.ZodObject | undefined, Reply>,
  { id = "", body = {}, query = {} }: { id?: string; body?: unknown; query?: unknown } = {},
): Promise<z.output<Reply>> {
  if (!c.var.apiKey) throw new Problem("unauthorized", "Sign in to see this page.");
  const key = withScope(c.var.apiKey, route.scope);
  return route.handle({
    ...callerOf(c, key),
    body: route.body && validate(route.body, body, "invalid_request"),
    query: route.query && validate(route.query, query, "invalid_request"),
    id,
  });
}

export function wantsHtml(c: Context): boolean {
  return c.req.header("accept")?.includes("text/html") ?? false;
}

export function formOf(c: Context, options?: { all: boolean }): Promise<BodyData<{ all: true }>> {
  return c.req.parseBody(options).catch(() => {
    throw new Problem("invalid_request", "The form could not be read. Go back, and send it again.");
  });
}
