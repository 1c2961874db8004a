import type { Context } from "hono";
import type { Criterion } from "../rubric/rubric.ts";
import type { Row } from "../sets/shapes.ts";
import type { SharedSet } from "../sets/shared-set.ts";
import { page } from "./layout.tsx";

const rowsPerPage = 20;

function Criteria({ criteria }: { criteria: Criterion[] }) {
  return (
    <table>
      {criteria.map(({ text, weight, category, rule, scale }) => (
        <tr>
          <td class="number">{weight > 0 ? `+${weight}` : weight}</td>
          <td class="text">
            {text}
            {category && <span class="tag">{category}</span>}
            {rule && <span class="tag">rule: {rule.type}</span>}
            {scale && <span class="tag">{`${scale.min} to ${scale.max}`}</span>}
          </td>
        </tr>
      ))}
    </table>
  );
}

function Item({ row: { prompt, rubric, rubric_id, reference }, number }: { row: Row; number: number }) {
  const question = [...(prompt.at(-1)?.content.slice(0, 400) ?? "A rubric for any prompt")];
  return (
    <section>
      <details>
        <summary>
          {number}. {question.slice(0, 160).join("")}
          {question.length > 160 && "…"}{" "}
          <span class="muted">{rubric ? `${rubric.criteria.length} criteria` : "no rubric yet"}</span>
        </summary>
        {prompt.map(({ role, content }) => (
          <p class="text">
            <span class="muted">{role}:</span> {content}
          </p>
        ))}
        {rubric?.dimensions?.map(({ name, description, failure_clause, criteria }) => (
          <>
            <p class="text">
              <strong>{name}</strong> {description} <em>{failure_clause}</em>
            </p>
            <Criteria criteria={criteria.flatMap((index) => rubric.criteria[index] ?? [])} />
          </>
        )) ??
          (rubric && <Criteria criteria={rubric.criteria} />)}
        {reference && (
          <p class="text">
            <span class="muted">reference:</span> {reference}
          </p>
        )}
        <code class="muted">{rubric_id}</code>
      </details>
    </section>
  );
}

export async function sharedSetPage(c: Context, set: SharedSet): Promise<Response> {
  const pages = Math.ceil(set.items / rowsPerPage);
  const current = Math.min(pages, Math.max(1, Math.trunc(Number(c.req.query("page"))) || 1));
  const start = (current - 1) * rowsPerPage;
  const rows = await set.rows(start, rowsPerPage);
  const path = `/s/${c.req.param("token")}`;
  return page(
    c,
    set.name,
    <>
      <h1>{set.name}</h1>
      <p>
        {set.items === 1 ? "One prompt" : `${set.items.toLocaleString("en")} prompts`}, shared on{" "}
        {new Date(set.sharedAt).toISOString().slice(0, 10)}. <a href={`${path}/rubrics.jsonl`}>Download as JSONL</a>, or
        copy it into your own Rubricate:
      </p>
      <p>
        <code>rubricate import {new URL(path, c.req.url).href}</code>
      </p>
      {rows.map((row, index) => (
        <Item row={row} number={start + index + 1} />
      ))}
      <nav>
        {current > 1 && <a href={`${path}?page=${current - 1}`}>Previous</a>} Page {current} of {pages}{" "}
        {current < pages && <a href={`${path}?page=${current + 1}`}>Next</a>}
      </nav>
    </>,
  );
}

export function notFoundPage(c: Context, advice: string): Response | Promise<Response> {
  c.status(404);
  return page(
    c,
    "Not found",
    <>
      <h1>Not found</h1>
      <p>{advice}</p>
    </>,
  );
}
