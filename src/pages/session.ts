import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { createMiddleware } from "hono/factory";
import type { CookieOptions } from "hono/utils/cookie";
import { adminKeyOf, findKey } from "../features/keys/auth.ts";
import { lifeSeconds, seal, unseal } from "../features/keys/seal.ts";
import type { PageContext, PageEnv } from "./parts/context.ts";

function cookieOf(c: PageContext): { name: string; options: CookieOptions } {
  const { protocol, port } = new URL(c.req.url);
  // Cookies ignore ports, so two local services would otherwise sign each other out.
  const name = `rubricate${port}`;
  return { name, options: { httpOnly: true, sameSite: "Lax", prefix: protocol === "https:" ? "host" : undefined } };
}

/** The key is looked up on every request, so revoking it ends its sign-ins. */
export const session = createMiddleware<PageEnv>(async (c, next) => {
  const { name, options } = cookieOf(c);
  const token = getCookie(c, name, options.prefix);
  const hash = token && (await unseal<string>("cookie", token, adminKeyOf(c.env)));
  if (hash) c.set("apiKey", await findKey(c.env, hash));
  await next();
});

export async function startSession(c: PageContext, keyHash: string): Promise<void> {
  const { name, options } = cookieOf(c);
  setCookie(c, name, await seal("cookie", keyHash, adminKeyOf(c.env)), { ...options, maxAge: lifeSeconds.cookie });
}

export function endSession(c: PageContext): void {
  const { name, options } = cookieOf(c);
  deleteCookie(c, name, options);
}
