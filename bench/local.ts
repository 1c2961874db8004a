import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Rubricate } from "../src/client/index.ts";

export const cli = fileURLToPath(new URL("../dist/cli.js", import.meta.url));

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "rubricate-bench-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

export interface Service {
  url: string;
  key: string;
  client: Rubricate;
  process: ChildProcess;
  stop(signal?: NodeJS.Signals): Promise<unknown>;
}

/** The built service, with only these settings: a judge set in the caller's environment is never reached. */
export async function startService(data: string, settings: Record<string, string>): Promise<Service> {
  const key = "bench";
  const child = spawn(process.execPath, [cli, "serve", "--port", "0", "--data", data], {
    env: { PATH: process.env.PATH, RUBRICATE_ADMIN_KEY: key, JUDGE_MODEL: "simulated", ...settings },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  process.once("exit", () => child.kill());
  const [banner] = await Promise.race([once(child.stdout, "data"), exited]);
  const url = /http:\S+/.exec(String(banner))?.[0];
  if (!url) throw new Error("The service did not start.");
  const stop = (signal?: NodeJS.Signals) => {
    child.kill(signal);
    return exited;
  };
  return { url, key, client: new Rubricate({ url, key }), process: child, stop };
}
