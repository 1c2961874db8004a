import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Rubricate } from "../src/client/index.ts";
import type { Bill, profiles } from "./simulator/judge.ts";

// Each folder and process that a benchmark makes is cleared up on exit.
process.setMaxListeners(0);

export const inCheckout = (path: string) => fileURLToPath(new URL(`../${path}`, import.meta.url));
export const cli = inCheckout("dist/cli.js");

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
export async function startService(
  data: string,
  settings: Record<string, string>,
  command = cli,
  port = "0",
): Promise<Service> {
  const key = "bench";
  const child = spawn(process.execPath, [command, "serve", "--port", port, "--data", data], {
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

export interface Judge {
  baseUrl: string;
  takeBill(): Promise<Bill>;
}

/** Starts the simulator in its own process, and gives a function that makes a new judge in it. */
export async function startSimulator(): Promise<(profile: keyof typeof profiles) => Judge> {
  const server = inCheckout("harness/simulator/server.ts");
  const child = spawn(process.execPath, ["--import", "tsx", server], { stdio: ["ignore", "pipe", "inherit"] });
  process.once("exit", () => child.kill());
  const origin = String((await once(child.stdout, "data"))[0]).trim();
  child.stdout.destroy();
  child.unref();
  return (profile) => {
    const root = `${origin}/${profile}/${crypto.randomUUID()}`;
    return { baseUrl: `${root}/v1`, takeBill: async () => (await (await fetch(`${root}/bill`)).json()) as Bill };
  };
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] as number) + (sorted[sorted.length >> 1] as number)) / 2;
}

export async function timed<T>(work: () => Promise<T>): Promise<[seconds: number, result: T]> {
  const started = performance.now();
  const result = await work();
  return [(performance.now() - started) / 1000, result];
}
