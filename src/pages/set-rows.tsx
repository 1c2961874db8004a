import { z } from "zod";
import { Problem } from "../core/problem.ts";
import type { Origin } from "../core/rubric/rubric.ts";
import { type Row, rowCountHeader } from "../core/sets/set.ts";
import { isTextOnly, textOf } from "../core/transcript/conversation.ts";
import type { SetReader } from "../features/sets/reader.ts";
import { Empty, Tag, Text } from "./parts/basics.tsx";
import type { PageContext } from "./parts/context.ts";
import { count, counted, excerpt } from "./parts/format.ts";
import { Conversation } from "./parts/graded-text.tsx";
import { RubricView } from "./parts/rubric.tsx";

/** Keeps a search inside D1's 100 parameters. */
const mostWords = 8;

const browsing = z.object({
  q: z.string().trim().default(""),
  in: z.literal("criteria").optional().catch(undefined),
  page: z.coerce.number().int().min(1).catch(1),
});

function howMade(verb: string, { generator, domain, attempts = 1, repairs = [], ...origin }: Origin = {}): string {
  if (!generator) return "Supplied with the data";
  const notes = [
    `${verb} by ${generator}`,
    domain && `domain: ${domain}`,
    origin.with_reference && "from a reference answer",
    attempts > 1 && counted(attempts, "draft"),
    origin.coverage_checked && "coverage checked",
    ...repairs.map(({ kind, dimension }) => `${kind.replaceAll("_", " ")} (${dimension})`),
  ];
  return notes.filter(Boolean).join(" · ");
}

function Provenance({ row }: { row: Row }) {
  const facts = {
    Checklist: row.rubric && howMade("Written", row.origin),
    Dimensions: row.compilation_id && howMade("Compiled", row.compilation_origin),
    Weights: row.rubric?.weighting === "categorical" && "By category. A pitfall earns its weight by being avoided",
    Tags: row.tags?.join(", "),
    Ids: [row.id, row.rubric_id, row.compilation_id].filter(Boolean).join(" · "),
  };
  return (
    <dl class="facts">
      {Object.entries(facts).map(
        ([name, fact]) =>
          fact && (
            <>
              <dt>{name}</dt>
              <dd>{fact}</dd>
            </>
          ),
      )}
    </dl>
  );
}

function Item({ row, number, path, open }: { row: Row; number: number; path: string; open: boolean }) {
  const { prompt, rubric, reference } = row;
  const question = textOf(prompt.at(-1)) || "A rubric for any prompt";
  const title = excerpt(question, 160);
  return (
    <details class="item" id={`row-${number}`} open={open}>
      <summary>
        <span class="ordinal">{count(number)}</span>
        <span class="title" dir="auto">
          {title}
        </span>
        <span class="tags">
          <Tag>{rubric ? counted(rubric.criteria.length, "criterion", "criteria") : "no rubric yet"}</Tag>
          {rubric?.dimensions && <Tag>{counted(rubric.dimensions.length, "dimension")}</Tag>}
        </span>
      </summary>
      <div class="stack">
        {(prompt.length > 1 || !prompt.every(isTextOnly) || title !== question) && <Conversation messages={prompt} />}
        {rubric && <RubricView rubric={rubric} />}
        {reference && (
          <div>
            <span class="eyebrow">Reference answer</span>
            <Text>{reference}</Text>
          </div>
        )}
        <Provenance row={row} />
        <a href={`${path}/rows/${number}`}>Download row {count(number)} as JSON</a>
      </div>
    </details>
  );
}

/** The search form, a page of rows and the pager. All their state is in the URL. */
export async function browseRows(c: PageContext, reader: SetReader, path: string) {
  const { q, in: within, page: wanted } = browsing.parse(c.req.query());
  const words = q.split(/\s+/).filter(Boolean);
  if (words.length > mostWords) words.splice(mostWords - 1, words.length, words.slice(mostWords - 1).join(" "));
  const { rows, matches, page, pages } = await reader.page(wanted, { words, inCriteria: Boolean(within) });
  const search = { ...(q && { q }), ...(within && { in: within }) };
  const linkTo = (to: number) => `${path}?${new URLSearchParams({ ...search, page: String(to) })}`;
  return (
    <section class="stack" aria-label="Rows">
      <search>
        <form class="row" action={path}>
          <input class="grow" type="search" name="q" value={q} aria-label="Search" placeholder="Search the prompts" />
          <label class="check">
            <input type="checkbox" name="in" value="criteria" checked={Boolean(within)} /> and criteria
          </label>
          <button type="submit">Search</button>
        </form>
      </search>
      {q && (
        <p class="muted" role="status">
          {counted(matches, "match", "matches")} for “{q}”. <a href={path}>Show all</a>
        </p>
      )}
      {rows.length === 0 ? (
        <Empty>Nothing holds all of those words. Try fewer{within ? "" : ", or search the criteria too"}.</Empty>
      ) : (
        <div class="items">
          {rows.map(({ row, position }, index) => (
            <Item row={row} number={position + 1} path={path} open={index === 0} />
          ))}
        </div>
      )}
      {pages > 1 && (
        <nav class="pager" aria-label="Pages">
          <span>
            {page > 1 && (
              <a class="button" rel="prev" href={linkTo(page - 1)}>
                Previous
              </a>
            )}
          </span>
          <form class="row" action={path}>
            {Object.entries(search).map(([name, value]) => (
              <input type="hidden" name={name} value={value} />
            ))}
            <label class="check">
              Page <input type="number" name="page" value={page} min={1} max={pages} /> of {count(pages)}
            </label>
          </form>
          <span>
            {page < pages && (
              <a class="button" rel="next" href={linkTo(page + 1)}>
                Next
              </a>
            )}
          </span>
        </nav>
      )}
    </section>
  );
}

function attachment(name: string): Record<string, string> {
  return { "content-disposition": `attachment; filename*=UTF-8''${encodeURIComponent(name)}` };
}

export function downloadSet(c: PageContext, reader: SetReader): Response {
  return c.body(reader.jsonLines(), 200, {
    "content-type": "application/x-ndjson",
    ...attachment(`${reader.set.name}.jsonl`),
    [rowCountHeader]: String(reader.set.items),
  });
}

export async function downloadRow(c: PageContext, reader: SetReader): Promise<Response> {
  const number = Number(c.req.param("number"));
  const [row] = Number.isSafeInteger(number) ? await reader.rows(number - 1, 1) : [];
  if (!row) throw new Problem("not_found", `This set has rows 1 to ${reader.set.items}.`);
  const headers = { "content-type": "application/json", ...attachment(`${reader.set.name}-${number}.json`) };
  return c.body(JSON.stringify(row, null, 2), 200, headers);
}
