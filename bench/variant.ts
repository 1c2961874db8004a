import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { build, type Plugin } from "esbuild";
import { inCheckout, scratchFolder } from "../harness/local.ts";

/** A variant wraps the very bundle that is deployed. */
const builtWorker: Plugin = {
  name: "built-worker",
  setup: ({ onResolve }) => onResolve({ filter: /\/src\/index\.ts$/ }, () => ({ path: inCheckout("dist/worker.js") })),
};

/** A copy of the command that serves another Worker of this folder, in the same runtime. */
export async function commandServing(worker: "distant-worker.ts" | "bare-worker.ts"): Promise<string> {
  const folder = scratchFolder();
  for (const path of ["dist", "migrations", "package.json"])
    cpSync(inCheckout(path), join(folder, path), { recursive: true });
  symlinkSync(inCheckout("node_modules"), join(folder, "node_modules"));
  await build({
    entryPoints: [inCheckout(`bench/${worker}`)],
    outfile: join(folder, "dist/worker.js"),
    bundle: true,
    format: "esm",
    external: ["cloudflare:*", "node:*"],
    plugins: [builtWorker],
  });
  return join(folder, "dist/cli.js");
}
