import { Hono } from "hono";
import { api } from "../api/routes.ts";
import type { Scope } from "../store/tables.ts";
import { Action, Command, Empty, Heading, Notice, Tag } from "./parts/basics.tsx";
import { callApi, formOf, type PageContext, type PageEnv } from "./parts/context.ts";
import { day } from "./parts/format.ts";
import { page } from "./parts/layout.tsx";
import { Table } from "./parts/table.tsx";

const meanings: Record<Scope, string> = {
  score: "asks for rewards, which is all that a trainer needs",
  read: "reads sets, runs, audits and usage",
  write: "imports, generates, compiles and audits",
  admin: "does all of these, and manages keys, budgets and shares",
};

export const keyPages = new Hono<PageEnv>()
  .get("/", (c) => keysPage(c))
  .post("/", async (c) => {
    const { name, scopes = [] } = await formOf(c, { all: true });
    // No redirect follows: the key may appear in this one reply, and never in a URL.
    return keysPage(c, await callApi(c, api.createKey, { body: { name, scopes: [scopes].flat() } }));
  })
  .post("/:id/revoke", async (c) => {
    await callApi(c, api.revokeKey, { id: c.req.param("id") });
    return c.redirect("/keys", 303);
  });

async function keysPage(c: PageContext, made?: { name: string; key: string }): Promise<Response> {
  const { keys } = await callApi(c, api.listKeys);
  return page(
    c,
    "Keys",
    <>
      <Heading title="Keys">Give each trainer and each colleague a key of their own. Only its hash is kept.</Heading>
      {made && (
        <Notice tone="good">
          <p>Copy the key for “{made.name}” now. It is not shown again.</p>
          <Command>{made.key}</Command>
        </Notice>
      )}
      {keys.length === 0 ? (
        <Empty>There is only the first key, which can do everything. Make one for your trainer below.</Empty>
      ) : (
        <Table
          label="Keys"
          rows={keys}
          text={{
            Name: ({ name }) => name,
            Id: ({ id }) => <code>{id}</code>,
            Scopes: ({ scopes }) => (
              <span class="tags">
                {scopes.map((scope) => (
                  <Tag>{scope}</Tag>
                ))}
              </span>
            ),
          }}
          numbers={{
            Made: ({ created_at }) => day(created_at),
            State: ({ id, name, revoked_at }) =>
              revoked_at ? (
                `Revoked on ${day(revoked_at)}`
              ) : (
                <Action to={`/keys/${id}/revoke`} confirm={`Revoke “${name}”? It stops working at once.`}>
                  Revoke
                </Action>
              ),
          }}
        />
      )}
      <form class="card stack half" method="post" action="/keys">
        <h2>Make a key</h2>
        <label>
          Name
          <input name="name" maxlength={100} placeholder="gpu-cluster" required />
        </label>
        <fieldset class="stack tight">
          <legend>Scopes</legend>
          {Object.entries(meanings).map(([scope, meaning]) => (
            <label class="check">
              <input type="checkbox" name="scopes" value={scope} checked={scope === "score"} />
              <span>
                <strong>{scope}</strong> {meaning}
              </span>
            </label>
          ))}
        </fieldset>
        <button type="submit" class="primary">
          Make the key
        </button>
      </form>
    </>,
  );
}
