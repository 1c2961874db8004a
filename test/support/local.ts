import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { Rubricate } from "../../src/client/index.ts";
import { loopbackJudge } from "./loopback-judge.ts";

const cli = resolve("dist/cli.js");

/** A data folder, a scripted judge on loopback, and the built command, for one test. */
export async function localSetup() {
  const folder = mkdtempSync(join(tmpdir(), "rubricate-test-"));
  const { judge, base_url } = await loopbackJudge();
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));

  const env = {
    PATH: process.env.PATH,
    RUBRICATE_DATA: join(folder, "data"),
    JUDGE_BASE_URL: base_url,
    JUDGE_MODEL: "scripted",
    JUDGE_RETRY_DELAY_MS: "1",
  };

  function run(args, more = {}) {
    return new Promise((done) => {
      execFile(process.execPath, [cli, ...args], { env: { ...env, ...more }, cwd: folder }, (error, stdout, stderr) => {
        const rows = () =>
          stdout
            .split("\n")
            .filter(Boolean)
            .map((line) => JSON.parse(line));
        done({ code: error?.code ?? 0, stdout, stderr, rows });
      });
    });
  }

  async function start(more = {}, args = ["--port", "0"]) {
    const child = spawn(process.execPath, [cli, "serve", ...args], {
      env: { ...env, ...more },
      stdio: ["ignore", "pipe", "inherit"],
    });
    const exited = once(child, "exit");
    const stop = (signal = "SIGTERM") => child.kill(signal) && exited;
    onTestFinished(() => stop());
    const banner = await new Promise((done, fail) => {
      let text = "";
      child.stdout.on("data", (chunk) => {
        text += chunk;
        if (text.includes("Judge:")) done(text);
      });
      exited.then(() => fail(new Error("The service did not start")));
    });
    const [url, key] = [/http:\S+/, /rk_\w+/].map((pattern) => pattern.exec(banner)?.[0]);
    return {
      url,
      key,
      banner,
      pid: child.pid,
      judgeUrl: env.JUDGE_BASE_URL,
      stop,
      client: new Rubricate({ url, key, retries: 0 }),
    };
  }

  function write(name, content) {
    writeFileSync(
      join(folder, name),
      Array.isArray(content) ? content.map((row) => `${JSON.stringify(row)}\n`).join("") : content,
    );
    return name;
  }

  return { folder, judge, run, start, write };
}

export const animals = ["ant", "bee", "cow", "dog"].map((word) => ({ text: `Says [[${word}]].`, weight: 1 }));

export async function until(condition) {
  for (let waitMs = 20; !(await condition()); waitMs = Math.min(100, 1.3 * waitMs)) await sleep(waitMs);
}
