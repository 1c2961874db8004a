import { z } from "zod";
import { Problem } from "../core/problem.ts";
import { createKey, listKeys, revokeKey } from "../store/keys.ts";
import { scopes } from "../store/tables.ts";
import { route } from "./route.ts";

const scopeList = z.array(z.enum(scopes)).min(1).max(scopes.length);

const keySchema = z.object({
  id: z.string(),
  name: z.string(),
  scopes: scopeList,
  created_at: z.int(),
  revoked_at: z.int().nullable(),
});

export const routes = {
  createKey: route({
    method: "post",
    path: "/v1/keys",
    scope: "admin",
    summary: "Make a key",
    body: z.strictObject({ name: z.string().trim().min(1).max(100), scopes: scopeList.default(["score"]) }),
    reply: keySchema.extend({ key: z.string().describe("Shown only here: the service keeps just its hash.") }),
    handle: ({ db, body }) => createKey(db, body.name, body.scopes),
  }),

  listKeys: route({
    method: "get",
    path: "/v1/keys",
    scope: "admin",
    summary: "List keys",
    reply: z.object({ keys: z.array(keySchema) }),
    handle: async ({ db }) => ({ keys: await listKeys(db) }),
  }),

  revokeKey: route({
    method: "delete",
    path: "/v1/keys/{id}",
    scope: "admin",
    summary: "Revoke a key, at once",
    reply: keySchema,
    async handle({ db, id }) {
      const key = await revokeKey(db, id);
      if (!key)
        throw new Problem("not_found", "No key has that id. Ids start with key_; `rubricate keys list` shows them.");
      return key;
    },
  }),
};
