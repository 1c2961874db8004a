import { auth as basicCredentials } from "hono/utils/basic-auth";
import { openDatabase } from "../db/database.ts";
import { findLiveKey, hashSecret, type KeyRecord } from "../db/keys.ts";
import type { Scope } from "../db/tables.ts";
import type { Env } from "../env.ts";
import { Problem } from "../problem.ts";

/** Gives the request's key, if it has the scope. D1 is read each time, so revoking takes effect at once. */
export async function authorize(env: Env, request: Request, scope: Scope): Promise<Pick<KeyRecord, "id" | "scopes">> {
  const adminKey = env.RUBRICATE_ADMIN_KEY?.trim();
  if (!adminKey) throw new Problem("not_configured", "Set the secret RUBRICATE_ADMIN_KEY. Until then all is refused.");
  const bearer = /^Bearer +(.+)$/i.exec(request.headers.get("authorization") ?? "")?.[1];
  const secret = bearer ?? basicCredentials(request)?.password;
  if (!secret) throw new Problem("unauthorized", "Send `Authorization: Bearer KEY`, or the key as the Basic password.");

  // Comparing hashes leaks nothing of the key through timing.
  const hash = hashSecret(secret);
  if (hash === hashSecret(adminKey)) return { id: "admin", scopes: ["admin"] };
  const key = await findLiveKey(openDatabase(env), hash);
  if (!key) throw new Problem("unauthorized", "The key is unknown or revoked. Make one with `rubricate keys create`.");
  if (allows(key.scopes, scope)) return key;
  throw new Problem("forbidden", `This needs a key with the scope "${scope}"; this one has: ${key.scopes.join(", ")}.`);
}

export function allows(held: Scope[], wanted: Scope): boolean {
  return held.includes(wanted) || held.includes("admin");
}
