import { Hono } from "hono";
import { adminKeyOf, findKey } from "../features/keys/auth.ts";
import { linkMinutes, unseal } from "../features/keys/seal.ts";
import { hashSecret } from "../store/keys.ts";
import { Notice } from "./parts/basics.tsx";
import { formOf, type PageContext, type PageEnv } from "./parts/context.ts";
import { page } from "./parts/layout.tsx";
import { endSession, startSession } from "./session.ts";

export const signInPages = new Hono<PageEnv>()
  .get("/", (c) => signInPage(c, "/"))
  .post("/", async (c) => {
    const { key = "", link, next } = await formOf(c);
    const adminKey = adminKeyOf(c.env);
    const secret = link && (await unseal("link", String(link), adminKey)) ? adminKey : String(key).trim();
    const hash = hashSecret(secret);
    if (await findKey(c.env, hash)) {
      await startSession(c, hash);
      return c.redirect(ownPath(next), 303);
    }
    c.status(401);
    const refusal = link
      ? `That link has expired: each lasts ${linkMinutes} minutes. Paste a key instead.`
      : "That key is unknown or revoked. Check that you copied all of it.";
    return signInPage(c, ownPath(next), refusal);
  });

export const signOutPages = new Hono<PageEnv>().post("/", (c) => {
  endSession(c);
  return c.redirect("/sign-in", 303);
});

/** Signing in never leads to another site. */
function ownPath(given: unknown): string {
  return typeof given === "string" && /^\/(\w[!-~]*)?$/.test(given) ? given : "/";
}

export function signInPage(c: PageContext, next: string, refusal?: string): Response {
  return page(
    c,
    "Sign in",
    <div class="narrow">
      <h1>Sign in</h1>
      {refusal && <Notice tone="bad">{refusal}</Notice>}
      <form id="sign-in" class="card stack" method="post" action="/sign-in">
        <label>
          Key
          <input name="key" type="password" autocomplete="current-password" placeholder="rk_…" required />
        </label>
        <input name="link" type="hidden" />
        <input name="next" type="hidden" value={next} />
        <button type="submit" class="primary">
          Sign in
        </button>
      </form>
      <p class="muted">
        On your own machine, <code>npm start</code> prints a key and a link that signs you in. On Cloudflare, the first
        key is the secret <code>RUBRICATE_ADMIN_KEY</code>.
      </p>
    </div>,
  );
}
