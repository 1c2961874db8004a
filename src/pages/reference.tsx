import type { Child } from "hono/jsx";
import type { OpenApiDocument } from "../api/openapi.ts";
import { catalogue } from "../core/problem.ts";
import { Disclosure, Heading, Prose } from "./parts/basics.tsx";
import type { PageContext } from "./parts/context.ts";
import { page } from "./parts/layout.tsx";
import { Table } from "./parts/table.tsx";

/** The part of JSON Schema that the reference shows. */
interface Schema {
  $ref?: string;
  type?: string | string[];
  enum?: unknown[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  description?: string;
  default?: unknown;
}

type Content = { content?: Record<string, { schema?: Schema }> };

interface Operation {
  summary: string;
  description: string;
  parameters?: { name: string; in: string; schema: Schema; description?: string }[];
  requestBody?: Content;
  responses: Record<string, Content>;
}

function alternatives(schema: Schema): Schema[] {
  return schema.anyOf ?? schema.oneOf ?? schema.allOf?.filter((part) => part.$ref) ?? [];
}

function typeOf(schema: Schema): Child {
  const name = schema.$ref?.split("/").at(-1);
  if (name) return <a href={`#${name}`}>{name}</a>;
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.items) return <>list of {typeOf(schema.items)}</>;
  const options = alternatives(schema).map((option, index) => [index > 0 && " | ", typeOf(option)]);
  return options.length > 0 ? options : [schema.type ?? "any"].flat().join(" | ");
}

function Fields({ schema }: { schema: Schema }) {
  if (schema.items) return <Fields schema={schema.items} />;
  if (!schema.properties)
    return (
      <>
        {alternatives(schema).map((option) => (
          <Fields schema={option} />
        ))}
      </>
    );
  return (
    <ul class="fields">
      {Object.entries(schema.properties).map(([name, field]) => {
        const details = { ...field, ...field.allOf?.at(-1) };
        return (
          <li>
            <code class="field">{name}</code> <span class="muted">{typeOf(field)}</span>{" "}
            {schema.required?.includes(name) && <span class="tag">required</span>}
            {details.default !== undefined && <span class="tag">default {JSON.stringify(details.default)}</span>}
            <div>
              <Prose text={details.description} />
            </div>
            <Fields schema={field} />
          </li>
        );
      })}
    </ul>
  );
}

function Part({ title, schema }: { title: string; schema?: Schema }) {
  if (!schema) return null;
  return (
    <details>
      <summary>{title}</summary>
      <p class="muted">{typeOf(schema)}</p>
      <Fields schema={schema} />
    </details>
  );
}

function Endpoint({ id, method, path, operation }: { id: string; method: string; path: string; operation: Operation }) {
  const query = (operation.parameters ?? []).filter((each) => each.in === "query");
  const properties = Object.fromEntries(
    query.map(({ name, schema, description }) => [name, { description, ...schema }]),
  );
  return (
    <section class="card stack tight" id={id}>
      <h3>
        <code>
          {method} {path}
        </code>
      </h3>
      <p>
        {operation.summary}. <Prose text={operation.description} />
      </p>
      <Part title="Query" schema={query.length > 0 ? { type: "object", properties } : undefined} />
      <Part title="Body" schema={operation.requestBody?.content?.["application/json"]?.schema} />
      <Part title="Reply" schema={operation.responses[200]?.content?.["application/json"]?.schema} />
    </section>
  );
}

export function referencePage(c: PageContext, { info, paths = {}, components }: OpenApiDocument): Response {
  const endpoints = Object.entries(paths).flatMap(([path, item]) =>
    Object.entries(item as Record<string, Operation>).map(([method, operation]) => ({
      id: `${method}${path}`.replace(/\W+/g, "-"),
      method: method.toUpperCase(),
      path,
      operation,
    })),
  );
  return page(
    c,
    "API reference",
    <>
      <Heading title="API reference">
        {info.description} Send your key as <code>Authorization: Bearer KEY</code>, or as the Basic password. For
        programs: <a href="/openapi.json">openapi.json</a>.
      </Heading>
      <Table
        label="Routes"
        rows={endpoints}
        text={{
          Route: ({ id, method, path }) => (
            <a href={`#${id}`}>
              <code>
                {method} {path}
              </code>
            </a>
          ),
          "What it does": ({ operation }) => operation.summary,
        }}
      />
      <h2>Routes</h2>
      {endpoints.map((endpoint) => (
        <Endpoint {...endpoint} />
      ))}
      <h2>Shapes</h2>
      <div class="items">
        {Object.entries((components?.schemas ?? {}) as Record<string, Schema>).map(([name, schema]) => (
          <Disclosure title={name} id={name}>
            <Fields schema={schema} />
          </Disclosure>
        ))}
      </div>
      <h2>Errors</h2>
      <Table
        label="Errors"
        rows={Object.entries(catalogue)}
        text={{
          Code: ([code]) => <code id={code}>{code}</code>,
          Status: ([, { status }]) => status,
          Meaning: ([, { title, retryable }]) => (
            <>
              {title}. {retryable && <span class="tag">retryable</span>}
            </>
          ),
        }}
      />
    </>,
  );
}
