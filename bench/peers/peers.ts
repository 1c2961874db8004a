// The PyPI peers, each run by driver.py in a process of its own.
import { execFile, execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { type Group, itemsOf, type Method, type Told, type Verdicts } from "../../harness/simulator/workload.ts";

export const peerNames = ["rubric", "autorubric", "verifiers"] as const;
export type PeerName = (typeof peerNames)[number];

export const isPeer = (name: string): name is PeerName => peerNames.some((peer) => peer === name);

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const python = here(".venv/bin/python");

/** The peers need Python 3.11 or later. The copy is made last, so an install that was cut off is done again. */
function install(): void {
  const [wanted, installed] = [here("requirements.txt"), here(".venv/installed.txt")];
  if (existsSync(installed) && readFileSync(installed).equals(readFileSync(wanted))) return;
  const run = (command: string, ...args: string[]) => execFileSync(command, args, { stdio: ["ignore", 2, 2] });
  run("python3", "-m", "venv", "--clear", here(".venv"));
  run(python, "-m", "pip", "install", "--quiet", "--no-compile", "--requirement", wanted);
  copyFileSync(wanted, installed);
}

/** Nothing is inherited, so no peer finds a key, a proxy or a hosted judge of the caller's. */
function environmentFor(baseUrl: string, home: string): Record<string, string> {
  return {
    HOME: home,
    DO_NOT_TRACK: "1",
    HF_HUB_OFFLINE: "1",
    LITELLM_LOCAL_MODEL_COST_MAP: "True",
    LITELLM_MODE: "PRODUCTION",
    PYTHON_DOTENV_DISABLED: "1",
    // verifiers makes a client for every call. With no certificates to load, it is spared most of that CPU.
    ...(baseUrl.startsWith("http:") && { SSL_CERT_DIR: home }),
  };
}

/** Times the grading alone, without imports. */
export async function runPeer(
  name: PeerName,
  { baseUrl, concurrency, model }: Told,
  groups: Group[],
  method: Method,
): Promise<[seconds: number, verdicts: Verdicts]> {
  install();
  const job = {
    peer: name,
    judge: { base_url: baseUrl, model, concurrency },
    groups: groups.map((group) => ({
      prompt: group.prompt,
      items: itemsOf(group, method),
      responses: group.responses,
    })),
  };
  const folder = mkdtempSync(join(tmpdir(), "rubricate-peer-"));
  const running = promisify(execFile)(python, [here("driver.py")], {
    cwd: folder,
    env: environmentFor(baseUrl, folder),
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  const cleanUp = () => {
    running.child.kill();
    rmSync(folder, { recursive: true, force: true });
  };
  process.once("exit", cleanUp);
  try {
    // A driver that dies before it has read the job is reported by its exit status.
    running.child.stdin?.on("error", () => {}).end(JSON.stringify(job));
    const { stdout, stderr } = await running;
    process.stderr.write(stderr);
    const { seconds, verdicts } = JSON.parse(stdout);
    return [seconds, verdicts];
  } finally {
    process.off("exit", cleanUp);
    cleanUp();
  }
}
