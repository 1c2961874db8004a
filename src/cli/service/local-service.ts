import type { ChildProcess } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import type { MiniflareOptions, Request, WorkerOptions } from "miniflare";
import { configOf, settingNames } from "../../features/config.ts";
import { chooseModel } from "../embedded/choice.ts";
import { EmbeddedJudge } from "../embedded/judge.ts";
import type { DataFolder } from "./data-folder.ts";
import { migrate, migratorOf } from "./migrator.ts";
import { adoptWorkerd } from "./workerd.ts";

export interface LocalService {
  url: string;
  key: string;
  /** Whether no judge of the user's own is set. */
  usesEmbedded: boolean;
  embedded: EmbeddedJudge;
  workerd: ChildProcess;
  stop(): Promise<void>;
}

interface ServiceOptions {
  host?: string;
  port?: number;
  /** The value of `--model`. */
  model?: string;
  /** False for a command that asks nothing of a judge. */
  willJudge?: boolean;
  /** A command's own output may be data, which the log must stay out of. */
  log?: NodeJS.WritableStream;
}

/** A path inside the installed package. This code runs from dist/. */
export function packagePath(path: string): string {
  return fileURLToPath(new URL(`../${path}`, import.meta.url));
}

/** Only the service's own settings, and nothing else of the environment. */
export function givenSettings(): Record<string, string> {
  return Object.fromEntries(settingNames.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])));
}

/** Runs the Worker that is deployed to Cloudflare, on Miniflare, with its data in a folder. */
export async function startService(
  folder: DataFolder,
  { host = "127.0.0.1", port = 0, model, willJudge = true, log = process.stderr }: ServiceOptions,
): Promise<LocalService> {
  const settings = givenSettings();
  // Reading the settings here stops a bad one at the start, not at the first request.
  const usesEmbedded = !configOf(settings).judges.has("default");
  const embedded = new EmbeddedJudge(await chooseModel(model, usesEmbedded && willJudge));
  // `import` would first scan all of this CommonJS file for its exports.
  const { Miniflare, Response }: typeof import("miniflare") = createRequire(import.meta.url)("miniflare");
  await folder.claim();
  const key = settings.RUBRICATE_ADMIN_KEY ?? folder.adminKey();

  const d1Databases = { DB: "rubricate" };
  const worker: WorkerOptions = {
    name: "rubricate",
    modules: [{ type: "ESModule", path: "worker.js", contents: readFileSync(packagePath("dist/worker.js"), "utf8") }],
    compatibilityDate: "2026-04-26",
    compatibilityFlags: ["nodejs_compat"],
    bindings: { ...settings, RUBRICATE_ADMIN_KEY: key, EMBEDDED_MODEL: embedded.name, ONE_PROCESS: true },
    d1Databases,
    durableObjects: {
      ROLLOUT_GROUP: { className: "RolloutGroup", useSQLite: true },
      JUDGE_GATE: { className: "JudgeGate", useSQLite: true },
      JOB: { className: "Job", useSQLite: true },
      RUN: { className: "Run", useSQLite: true },
    },
    serviceBindings: {
      async EMBEDDED_JUDGE(request: Request) {
        const { status, body } = await embedded.complete(await request.json());
        return Response.json(body, { status });
      },
    },
    // Stripping sends each judge call through another Worker, whose garbage is seldom collected. We forward no header.
    stripCfConnectingIp: false,
  };
  const options: MiniflareOptions = {
    workers: [worker, migratorOf(packagePath("migrations"), d1Databases)],
    defaultPersistRoot: folder.path,
    cf: false,
    handleRuntimeStdio(stdout: Readable, stderr: Readable) {
      stdout.on("data", (chunk) => log.write(chunk));
      stderr.on("data", (chunk) => process.stderr.write(chunk));
    },
    host: "127.0.0.1",
    port: 0,
  };

  let workerd: ChildProcess | undefined;
  adoptWorkerd((started) => {
    workerd = started;
  });
  const miniflare = new Miniflare(options);
  const stop = async () => {
    await miniflare.dispose().catch(() => undefined);
    folder.release();
  };
  try {
    await migrate(miniflare);
    // The public port opens only now, so that no request meets a database without its tables.
    if (port !== 0 || host !== options.host) await miniflare.setOptions({ ...options, workers: [worker], host, port });
    const url = (await miniflare.ready).origin;
    folder.announce(url);
    return { url, key, usesEmbedded, embedded, workerd: workerd as ChildProcess, stop };
  } catch (error) {
    await stop();
    if ((error as { code?: string }).code !== "ERR_ADDRESS_IN_USE") throw error;
    throw new Error(`Port ${port} is in use. Choose another with --port.`);
  }
}
