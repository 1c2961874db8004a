import { OpenAPIHono } from "@hono/zod-openapi";
import { problemResponse, toProblem } from "./api/errors.ts";
import { openApiDocument } from "./api/openapi.ts";
import { mount } from "./api/route.ts";
import { routes } from "./api/routes.ts";
import { shareLinks } from "./api/share-links.ts";
import type { Env } from "./env.ts";
import { referencePage } from "./pages/reference.tsx";
import { Problem } from "./problem.ts";

export const app = new OpenAPIHono<{ Bindings: Env }>({ strict: false });

app.get("/healthz", (c) => c.json({ status: "ok" }));
app.get("/openapi.json", (c) => c.json(openApiDocument(app)));
app.get("/docs", (c) => referencePage(c, openApiDocument(app)));
app.get("/", (c) => c.redirect("/docs"));
app.route("/s", shareLinks);
for (const route of routes) mount(app, route);

app.notFound(({ req }) =>
  problemResponse(new Problem("not_found", `No route is ${req.method} ${req.path}. See /docs.`)),
);
app.onError((error) => problemResponse(toProblem(error)));
