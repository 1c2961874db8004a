import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import { problemResponse, toProblem } from "../api/errors.ts";
import { catalogue, Problem } from "../core/problem.ts";
import { Prose } from "./parts/basics.tsx";
import { wantsHtml } from "./parts/context.ts";
import { page } from "./parts/layout.tsx";
import { signInPage } from "./sign-in.tsx";

/** A page for people, and a problem for programs. The API always answers with a problem. */
export function errorResponse(error: Error, c: Context): Response {
  // Only the cross-site check throws these.
  const problem =
    error instanceof HTTPException
      ? new Problem("cross_site", "Open the page here, and send its form from there.")
      : toProblem(error);
  // For the request's log line.
  c.error = problem;
  if (!wantsHtml(c) || c.req.path.startsWith("/v1/")) {
    const response = problemResponse(problem);
    return c.newResponse(response.body, response);
  }
  const { status, title } = catalogue[problem.code];
  c.status(status);
  const { pathname, search } = new URL(c.req.url);
  if (problem.code === "unauthorized") return signInPage(c, c.req.method === "GET" ? pathname + search : "/");
  return page(
    c,
    title,
    <div class="narrow">
      <p class="eyebrow">Error {status}</p>
      <h1>{title}</h1>
      <p class="lead">
        <Prose text={problem.message} />
      </p>
      <p>
        {problem.code === "forbidden" ? (
          <a href="/sign-in">Sign in with another key</a>
        ) : (
          <a href="/">Go to the first page</a>
        )}
      </p>
    </div>,
  );
}
