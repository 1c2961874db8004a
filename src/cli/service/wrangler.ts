import { type SpawnSyncReturns, spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packagePath } from "./local-service.ts";

/** Runs Wrangler on a private copy of the Worker, since its remote D1 commands need the database's id in the config. */
export class Wrangler {
  readonly #folder = mkdtempSync(join(tmpdir(), "rubricate-deploy-"));

  constructor(private readonly name: string) {
    process.once("exit", () => rmSync(this.#folder, { recursive: true, force: true }));
    for (const path of ["dist/worker.js", "migrations"])
      cpSync(packagePath(path), join(this.#folder, path), { recursive: true });
    this.#configure();
  }

  dryRun(): void {
    this.#show("deploy", "--dry-run");
  }

  /** None before the first deployment. Any other failure must not pass for that, or the admin key would be replaced. */
  secretNames(): string[] {
    const ran = this.#run(["secret", "list"], "pipe");
    if (ran.status !== 0 && /Worker ".*".* not found/.test(ran.stderr)) return [];
    return listIn(ran).map(({ name }) => name);
  }

  /** Finds or makes the database, and migrates it before the code that needs the new tables goes live. */
  prepareDatabase(): void {
    const find = () => listIn(this.#run(["d1", "list", "--json"], "pipe")).find(({ name }) => name === this.name);
    const known = find();
    if (!known) this.#show("d1", "create", this.name);
    this.#configure((known ?? find())?.uuid);
    this.#show("d1", "migrations", "apply", "DB", "--remote");
  }

  /** Gives the URL. Secrets that are not given stay as they are. */
  deploy(secrets: Record<string, string>): string {
    writeFileSync(join(this.#folder, "secrets.json"), JSON.stringify(secrets), { mode: 0o600 });
    this.#show("deploy", ...(Object.keys(secrets).length > 0 ? ["--secrets-file", "secrets.json"] : []));
    const events = readFileSync(join(this.#folder, "output.jsonl"), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const target: string | undefined = events.findLast(({ type }) => type === "deploy")?.targets?.[0];
    if (!target) throw new Error("It is deployed, but has no address. Turn on its workers.dev route in the dashboard.");
    return target.includes("://") ? target : `https://${target.replace(/[/ ].*/, "")}`;
  }

  #configure(databaseId?: string): void {
    const config = readFileSync(packagePath("wrangler.toml"), "utf8")
      .replace(/^\[build\]\n.*\n/m, "")
      .replace(/^((?:database_)?name) = "rubricate"$/gm, `$1 = "${this.name}"`)
      .replace(/^database_name = .*$/m, (line) => (databaseId ? `${line}\ndatabase_id = "${databaseId}"` : line));
    writeFileSync(join(this.#folder, "wrangler.toml"), config);
  }

  #show(...args: string[]): void {
    if (this.#run(args, "inherit").status !== 0)
      throw new Error(`\`wrangler ${args.join(" ")}\` failed. It is safe to deploy again.`);
  }

  #run(args: string[], stdio: "pipe" | "inherit"): Ran {
    const env = {
      ...process.env,
      WRANGLER_OUTPUT_FILE_PATH: join(this.#folder, "output.jsonl"),
      WRANGLER_HIDE_BANNER: "true",
    };
    const ran = spawnSync("wrangler", args, { cwd: this.#folder, env, stdio, encoding: "utf8" });
    if (ran.error)
      throw new Error(
        "Wrangler is not on the PATH. Use `npm run deploy` in a checkout, or `npm install -g wrangler@4.86.0`.",
      );
    return ran;
  }
}

type Ran = SpawnSyncReturns<string>;

function listIn({ status, stdout, stderr }: Ran): { name: string; uuid?: string }[] {
  if (status !== 0) throw new Error(`Wrangler failed. Have you run \`wrangler login\`?\n${stderr.trim()}`);
  return JSON.parse(stdout);
}
