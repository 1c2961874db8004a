import { sign, verify } from "hono/jwt";
import { hashOf } from "../../core/hash.ts";

export const lifeSeconds = { link: 15 * 60, cookie: 7 * 24 * 3600, demo: 24 * 3600 };
type Use = keyof typeof lifeSeconds;

/** Each use has its own secret, so that none can pass for another. Changing the first key ends them all. */
const secretFor = (use: Use, adminKey: string) => hashOf([use, adminKey.trim()]);

/** Lets a browser hold a value, so that the service need not. The browser can read it, but not change it. */
export function seal(use: Use, value: unknown, adminKey: string): Promise<string> {
  return sign({ value, exp: Math.floor(Date.now() / 1000) + lifeSeconds[use] }, secretFor(use, adminKey));
}

/** Gives nothing for a token that has expired or was not sealed here. */
export function unseal<T>(use: Use, token: string, adminKey: string): Promise<T | undefined> {
  return verify(token, secretFor(use, adminKey), "HS256").then(
    ({ value }) => value as T,
    () => undefined,
  );
}

export const linkMinutes = lifeSeconds.link / 60;

/** It holds no key, and browsers never send a URL's fragment, so no log sees it. */
export async function signInLink(origin: string, adminKey: string): Promise<string> {
  return `${origin}/sign-in#${await seal("link", true, adminKey)}`;
}
