import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Option } from "commander";
import { newSecret } from "../../store/keys.ts";
import { userFolders } from "../files/user-folders.ts";

export function dataOption(): Option {
  return new Option("--data <folder>", "where the local service keeps its data")
    .env("RUBRICATE_DATA")
    .default(userFolders.data);
}

/** How long a claim may stand with no address, while its service starts. */
const startingMs = 30_000;

/** A local service's folder: its database, its objects, its first key, and a note of who is serving it. */
export class DataFolder {
  readonly path: string;
  readonly #claimFile: string;

  constructor(path: string) {
    this.path = resolve(path);
    this.#claimFile = join(this.path, "service.json");
  }

  adminKey(): string {
    const file = join(this.path, "admin-key");
    if (!existsSync(file)) writeFileSync(file, `${newSecret()}\n`, { mode: 0o600 });
    return readFileSync(file, "utf8").trim();
  }

  /** The address of the service that has this folder, once it has started. */
  async servedAt(): Promise<string | undefined> {
    for (;;) {
      const claimed = statSync(this.#claimFile, { throwIfNoEntry: false });
      if (!claimed) return undefined;
      const { pid, url } = JSON.parse(readFileSync(this.#claimFile, "utf8") || "{}");
      if (pid !== undefined && !isAlive(pid)) return undefined;
      // Process ids are reused, so a live one alone proves little.
      if (url) return (await fetch(`${url}/healthz`).catch(() => undefined))?.ok ? url : undefined;
      if (claimed.mtimeMs < Date.now() - startingMs) return undefined;
      await sleep(100);
    }
  }

  /** Two services on one folder would corrupt its objects. */
  async claim(): Promise<void> {
    mkdirSync(this.path, { recursive: true, mode: 0o700 });
    if (existsSync(this.#claimFile)) {
      const url = await this.servedAt();
      if (url)
        throw new Error(`${this.path} is already served at ${url}. Stop that service, or choose another --data.`);
      this.release();
    }
    writeFileSync(this.#claimFile, JSON.stringify({ pid: process.pid }), { flag: "wx" });
  }

  announce(url: string): void {
    writeFileSync(this.#claimFile, JSON.stringify({ pid: process.pid, url }));
  }

  release(): void {
    rmSync(this.#claimFile, { force: true });
  }
}

function isAlive(pid: number): boolean {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
