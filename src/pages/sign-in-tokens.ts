import { sign, verify } from "hono/jwt";
import { hashOf } from "../hash.ts";

export const linkMinutes = 15;
export const cookieSeconds = 7 * 24 * 3600;

/** Each use has its own secret, so a link cannot pass for a cookie. Changing the first key ends them all. */
function secretFor(use: "link" | "cookie", adminKey: string): string {
  return hashOf([use, adminKey.trim()]);
}

const inSeconds = (seconds: number) => Math.floor(Date.now() / 1000) + seconds;

/** It holds no key, and browsers never send a URL's fragment, so no log sees it. */
export async function signInLink(origin: string, adminKey: string): Promise<string> {
  return `${origin}/sign-in#${await sign({ exp: inSeconds(linkMinutes * 60) }, secretFor("link", adminKey))}`;
}

export function isLiveLink(token: string, adminKey: string): Promise<boolean> {
  return verify(token, secretFor("link", adminKey), "HS256").then(
    () => true,
    () => false,
  );
}

export function cookieToken(keyHash: string, adminKey: string): Promise<string> {
  return sign({ sub: keyHash, exp: inSeconds(cookieSeconds) }, secretFor("cookie", adminKey));
}

export function keyHashIn(token: string, adminKey: string): Promise<string | undefined> {
  return verify(token, secretFor("cookie", adminKey), "HS256").then(
    ({ sub }) => String(sub),
    () => undefined,
  );
}
