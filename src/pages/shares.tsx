import { Hono } from "hono";
import { openShare } from "../features/sets/reader.ts";
import { openDatabase } from "../store/database.ts";
import { Command, Heading } from "./parts/basics.tsx";
import { type PageContext, type PageEnv, wantsHtml } from "./parts/context.ts";
import { counted, day } from "./parts/format.ts";
import { page } from "./parts/layout.tsx";
import { browseRows, downloadRow, downloadSet } from "./set-rows.tsx";

const open = (c: PageContext) => openShare(openDatabase(c.env), c.req.param("token") ?? "");

/** These need no key. The link itself gives a page to people, and JSONL to programs. */
export const sharePages = new Hono<PageEnv>()
  .get("/:token", async (c) => (wantsHtml(c) ? sharePage(c) : downloadSet(c, (await open(c)).reader)))
  .get("/:token/rubrics.jsonl", async (c) => downloadSet(c, (await open(c)).reader))
  .get("/:token/rows/:number", async (c) => downloadRow(c, (await open(c)).reader));

async function sharePage(c: PageContext): Promise<Response> {
  const { reader, share } = await open(c);
  const path = `/s/${share.token}`;
  return page(
    c,
    reader.set.name,
    <>
      <Heading above="A shared rubric set" title={reader.set.name}>
        {counted(reader.set.items, "prompt")}, as they stood on {day(share.created_at)},{" "}
        {share.with_references ? "with" : "without"} reference answers.
      </Heading>
      <div class="row">
        <div class="grow">
          <Command>rubricate import {new URL(path, c.req.url).href}</Command>
        </div>
        <a class="button primary" href={`${path}/rubrics.jsonl`}>
          Download JSONL
        </a>
      </div>
      {await browseRows(c, reader, path)}
    </>,
  );
}
