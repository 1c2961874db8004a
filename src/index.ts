import { OpenAPIHono } from "@hono/zod-openapi";
import { openApiDocument } from "./api/openapi.ts";
import { logRequests } from "./api/request-log.ts";
import { mount } from "./api/route.ts";
import { routes } from "./api/routes.ts";
import { Problem } from "./core/problem.ts";
import type { Env } from "./features/env.ts";
import { errorResponse } from "./pages/error.tsx";
import { pagesFor } from "./pages/routes.ts";

const app = new OpenAPIHono<{ Bindings: Env }>({ strict: false });

app.use(logRequests);
app.get("/healthz", (c) => c.json({ status: "ok" }));
app.get("/openapi.json", (c) => c.json(openApiDocument(app)));
for (const route of routes) mount(app, route);
app.route(
  "/",
  pagesFor(() => openApiDocument(app)),
);

app.notFound((c) =>
  errorResponse(new Problem("not_found", `No route is ${c.req.method} ${c.req.path}. See /docs.`), c),
);
app.onError(errorResponse);

export default app;
export { Job } from "./objects/job.ts";
export { JudgeGate } from "./objects/judge-gate.ts";
export { RolloutGroup } from "./objects/rollout-group.ts";
export { Run } from "./objects/run.ts";
