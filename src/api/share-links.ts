import { type Context, Hono } from "hono";
import { openDatabase } from "../db/database.ts";
import type { Env } from "../env.ts";
import { notFoundPage, sharedSetPage } from "../pages/shared-set.tsx";
import { Problem } from "../problem.ts";
import { rowCountHeader } from "../sets/shapes.ts";
import { openShare, streamJsonLines } from "../sets/shared-set.ts";

type LinkContext = Context<{ Bindings: Env }>;

/** The link is the secret, so it is kept out of caches, referrers and search engines. */
const privately = {
  "cache-control": "no-store",
  "referrer-policy": "no-referrer",
  "x-robots-tag": "noindex",
  "x-content-type-options": "nosniff",
};

/** Routes that need no key: a page for people, and JSONL for programs. */
export const shareLinks = new Hono<{ Bindings: Env }>()
  .get("/:token", (c) => (c.req.header("accept")?.includes("text/html") ? page(c) : download(c)))
  .get("/:token/rubrics.jsonl", download);

function open(c: LinkContext): ReturnType<typeof openShare> {
  for (const [name, value] of Object.entries(privately)) c.header(name, value);
  return openShare(openDatabase(c.env), c.req.param("token") ?? "");
}

async function page(c: LinkContext): Promise<Response> {
  try {
    return await sharedSetPage(c, await open(c));
  } catch (error) {
    if (error instanceof Problem) return notFoundPage(c, error.message);
    throw error;
  }
}

async function download(c: LinkContext): Promise<Response> {
  const set = await open(c);
  return c.body(streamJsonLines(set), 200, {
    "content-type": "application/x-ndjson",
    "content-disposition": `attachment; filename*=UTF-8''${encodeURIComponent(set.name)}.jsonl`,
    [rowCountHeader]: String(set.items),
  });
}
