import { createHash } from "node:crypto";
import type { Context } from "hono";
import { html, raw } from "hono/html";
import type { Child } from "hono/jsx";

const style = `
:root { color-scheme: light dark; --muted: light-dark(#595959, #b0b0b0); --line: light-dark(#ddd, #3a3a3a); --accent: light-dark(#a3241c, #ff9b90) }
body { font: 1rem/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
a { color: var(--accent) }
code { font: 0.9em ui-monospace, monospace }
section { border-top: 1px solid var(--line); padding-bottom: 1rem }
summary { cursor: pointer; font-weight: 600; margin-top: 0.5rem }
table { border-collapse: collapse; width: 100% }
td { border-top: 1px solid var(--line); padding: 0.3rem 1rem 0.3rem 0; vertical-align: top }
.fields { list-style: none; margin: 0.5rem 0; padding-left: 1rem; border-left: 2px solid var(--line) }
.fields li { margin: 0.4rem 0 }
nav { border-top: 1px solid var(--line); padding-top: 1rem }
.text { white-space: pre-wrap }
.number { text-align: right; white-space: nowrap; width: 3rem }
.name { font-weight: 700 }
.muted { color: var(--muted); font-weight: 400 }
.tag { border: 1px solid var(--line); border-radius: 0.3rem; font-size: 0.8rem; margin-left: 0.5rem; padding: 0 0.3rem }
`;

const policy = `default-src 'none'; style-src 'sha256-${createHash("sha256").update(style).digest("base64")}'; frame-ancestors 'none'`;

export function page(c: Context, title: string, content: Child): Response | Promise<Response> {
  c.header("content-security-policy", policy);
  return c.html(
    html`<!doctype html>${(
      <html lang="en">
        <head>
          <meta charset="utf-8" />
          <meta name="viewport" content="width=device-width, initial-scale=1" />
          <title>{title} · Rubricate</title>
          <style>{raw(style)}</style>
        </head>
        <body>
          <main>{content}</main>
        </body>
      </html>
    )}`,
  );
}
