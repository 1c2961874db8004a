import { auth as basicCredentials } from "hono/utils/basic-auth";
import { Problem } from "../../core/problem.ts";
import { openDatabase } from "../../store/database.ts";
import { findLiveKey, hashSecret, type KeyRecord } from "../../store/keys.ts";
import type { Scope } from "../../store/tables.ts";
import type { Env } from "../env.ts";

export type ApiKey = Pick<KeyRecord, "id" | "name" | "scopes">;

/** Gives the request's key, if it has the scope. */
export async function authorize(env: Env, request: Request, scope: Scope): Promise<ApiKey> {
  adminKeyOf(env);
  const bearer = /^Bearer +(.+)$/i.exec(request.headers.get("authorization") ?? "")?.[1];
  const secret = bearer ?? basicCredentials(request)?.password;
  if (!secret) throw new Problem("unauthorized", "Send `Authorization: Bearer KEY`, or the key as the Basic password.");
  const key = await findKey(env, hashSecret(secret));
  if (!key) throw new Problem("unauthorized", "The key is unknown or revoked. Make one with `rubricate keys create`.");
  return withScope(key, scope);
}

export function adminKeyOf(env: Env): string {
  const adminKey = env.RUBRICATE_ADMIN_KEY?.trim();
  if (!adminKey) throw new Problem("not_configured", "Set the secret RUBRICATE_ADMIN_KEY. Until then all is refused.");
  return adminKey;
}

/** D1 is read each time, so revoking takes effect at once. Comparing hashes leaks nothing of a key through timing. */
export async function findKey(env: Env, hash: string): Promise<ApiKey | undefined> {
  if (hash === hashSecret(adminKeyOf(env))) return { id: "admin", name: "admin", scopes: ["admin"] };
  return findLiveKey(openDatabase(env), hash);
}

export function withScope(key: ApiKey, scope: Scope): ApiKey {
  if (allows(key.scopes, scope)) return key;
  throw new Problem("forbidden", `This needs a key with the scope "${scope}"; this one has: ${key.scopes.join(", ")}.`);
}

export function allows(held: Scope[], wanted: Scope): boolean {
  return held.includes(wanted) || held.includes("admin");
}
