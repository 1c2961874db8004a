import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { inCheckout, scratchFolder } from "./local.ts";

/** A copy of the command that serves distant-worker.ts. */
export async function distantCommand(): Promise<string> {
  const folder = scratchFolder();
  for (const path of ["dist", "migrations", "package.json"])
    cpSync(inCheckout(path), join(folder, path), { recursive: true });
  symlinkSync(inCheckout("node_modules"), join(folder, "node_modules"));
  await build({
    entryPoints: [inCheckout("bench/distant-worker.ts")],
    outfile: join(folder, "dist/worker.js"),
    bundle: true,
    format: "esm",
    conditions: ["workerd", "worker", "browser"],
    external: ["cloudflare:*", "node:*"],
  });
  return join(folder, "dist/cli.js");
}
