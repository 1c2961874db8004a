import { type Child, Fragment } from "hono/jsx";
import { stream } from "hono/streaming";
import { assets } from "../assets/files.ts";
import { may, type PageContext } from "./context.ts";

function Navigation({ c }: { c: PageContext }) {
  const links = {
    Demo: "/",
    ...(may(c, "read") && { Sets: "/sets", Runs: "/runs", Audits: "/audits", Usage: "/usage" }),
    ...(may(c, "admin") && { Keys: "/keys" }),
    API: "/docs",
  };
  const section = `/${c.req.path.split("/")[1]}`;
  return (
    <header class="masthead">
      <a class="brand" href="/">
        Rubricate
      </a>
      <nav aria-label="Sections">
        {Object.entries(links).map(([name, path]) => (
          <a href={path} aria-current={path === section ? "page" : undefined}>
            {name}
          </a>
        ))}
      </nav>
      {c.var.apiKey ? (
        <form method="post" action="/sign-out">
          <button type="submit" title={`Signed in as ${c.var.apiKey.name}`}>
            Sign out
          </button>
        </form>
      ) : (
        <a class="button" href="/sign-in">
          Sign in
        </a>
      )}
    </header>
  );
}

function documentOf(c: PageContext, title: string, content: Child): string {
  return `<!doctype html>${(
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{title} · Rubricate</title>
        <link rel="stylesheet" href={assets.style} />
        <link rel="icon" href={assets.icon} />
        {c.req.path !== "/docs" && <script type="module" src={assets.script} />}
      </head>
      <body>
        <a class="skip" href="#content">
          Skip to the content
        </a>
        <Navigation c={c} />
        <main id="content">{content}</main>
      </body>
    </html>
  )}`;
}

export function page(c: PageContext, title: string, content: Child): Response {
  return c.html(documentOf(c, title, content));
}

/** Sends each part as soon as it is made, which shows progress with no script. */
export function streamedPage(
  c: PageContext,
  title: string,
  parts: (show: (part: Child) => Promise<unknown>) => Promise<void>,
): Response {
  const empty = documentOf(c, title, undefined);
  const end = empty.lastIndexOf("</main>");
  c.header("content-type", "text/html; charset=utf-8");
  // Compression would hold the parts back until the last.
  c.header("content-encoding", "identity");
  return stream(c, async (body) => {
    await body.write(empty.slice(0, end));
    await parts((part) => body.write(String(<Fragment>{part}</Fragment>)));
    await body.write(empty.slice(end));
  });
}
