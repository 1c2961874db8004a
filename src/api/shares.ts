import { z } from "zod";
import { Problem } from "../core/problem.ts";
import { shareSchema } from "../core/sets/set.ts";
import { requireSet } from "../store/sets.ts";
import { createShare, listShares, revokeShare, type ShareRecord } from "../store/shares.ts";
import { route } from "./route.ts";

function viewOf({ token, version: _, ...share }: ShareRecord): z.infer<typeof shareSchema> {
  return { ...share, path: `/s/${token}` };
}

export const routes = {
  createShare: route({
    method: "post",
    path: "/v1/shares",
    scope: "admin",
    summary: "Publish a set, as it stands now, at an unguessable link",
    body: z.strictObject({
      set: z.string().describe("Its id or name."),
      with_references: z.boolean().default(false).describe("Includes the reference answers."),
    }),
    reply: shareSchema,
    async handle({ db, body }) {
      const set = await requireSet(db, body.set, "ready");
      return viewOf(await createShare(db, set.id, body.with_references));
    },
  }),

  listShares: route({
    method: "get",
    path: "/v1/shares",
    scope: "admin",
    summary: "List shares, newest first",
    reply: z.object({ shares: z.array(shareSchema) }),
    handle: async ({ db }) => ({ shares: (await listShares(db)).map(viewOf) }),
  }),

  revokeShare: route({
    method: "delete",
    path: "/v1/shares/{id}",
    scope: "admin",
    summary: "Revoke a share, at once",
    reply: shareSchema,
    async handle({ db, id }) {
      const share = await revokeShare(db, id);
      if (!share)
        throw new Problem("not_found", "No share has that id. Ids start with sh_; `rubricate shares list` shows them.");
      return viewOf(share);
    },
  }),
};
