import { Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { csrf } from "hono/csrf";
import { secureHeaders } from "hono/secure-headers";
import type { OpenApiDocument } from "../api/openapi.ts";
import { Problem } from "../core/problem.ts";
import { assetFiles } from "./assets/files.ts";
import { auditPages } from "./audits/routes.tsx";
import { demoPages } from "./demo/routes.tsx";
import { jobPages } from "./jobs.tsx";
import { keyPages } from "./keys.tsx";
import type { PageEnv } from "./parts/context.ts";
import { referencePage } from "./reference.tsx";
import { runPages } from "./runs/routes.tsx";
import { session } from "./session.ts";
import { setPages } from "./sets.tsx";
import { sharePages } from "./shares.tsx";
import { signInPages, signOutPages } from "./sign-in.tsx";
import { usagePages } from "./usage.tsx";

const own = ["'self'"];
const none = ["'none'"];

const guards: MiddlewareHandler<PageEnv>[] = [
  secureHeaders({
    contentSecurityPolicy: {
      defaultSrc: none,
      styleSrc: own,
      scriptSrc: own,
      imgSrc: own,
      connectSrc: own,
      formAction: own,
      baseUri: none,
      frameAncestors: none,
    },
    // Under "no-referrer" a browser also hides a form's origin, which the cross-site check needs.
    referrerPolicy: "same-origin",
    strictTransportSecurity: false,
    xFrameOptions: "DENY",
  }),
  // Pages hold private text, and a share's link is itself a secret.
  (c, next) => {
    c.header("cache-control", "no-store");
    if (c.req.path !== "/") c.header("x-robots-tag", "noindex");
    return next();
  },
  csrf(),
  bodyLimit({
    maxSize: 1024 * 1024,
    onError() {
      throw new Problem("too_large", "A form may hold 1 MiB. Go back, and shorten the text.");
    },
  }),
  session,
];

export function pagesFor(apiDocument: () => OpenApiDocument): Hono<PageEnv> {
  const sections: Record<string, Hono<PageEnv>> = {
    "/": demoPages,
    "/docs": new Hono<PageEnv>().get("/", (c) => referencePage(c, apiDocument())),
    "/s": sharePages,
    "/sign-in": signInPages,
    "/sign-out": signOutPages,
    "/sets": setPages,
    "/jobs": jobPages,
    "/runs": runPages,
    "/audits": auditPages,
    "/usage": usagePages,
    "/keys": keyPages,
  };
  const pages = new Hono<PageEnv>().route("/", assetFiles);
  for (const [path, section] of Object.entries(sections)) {
    pages.use(path === "/" ? path : `${path}/*`, ...guards).route(path, section);
  }
  return pages;
}
