import { routePath } from "hono/route";
import type { MiddlewareHandler } from "hono/types";
import { log, requestId } from "../core/log.ts";
import { Problem } from "../core/problem.ts";
import type { Env } from "../features/env.ts";

/**
 * Gives each request an id, which its reply and its log lines carry. A line names the route and not the path, which may
 * hold a share link. Only failures get one unless the operator asks, since a step can be thousands of requests.
 */
export const logRequests: MiddlewareHandler<{ Bindings: Env }> = async (c, next) => {
  const id = crypto.randomUUID();
  const started = Date.now();
  await requestId.run(id, async () => {
    await next();
    c.header("x-request-id", id);
    const { status } = c.res;
    if (status < 400 && c.env.LOG_REQUESTS !== "all") return;
    const code = c.error instanceof Problem ? c.error.code : undefined;
    log("request", { method: c.req.method, route: routePath(c), status, code, ms: Date.now() - started });
  });
};
