import { type ChildProcess, spawn } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";

const killOnHangUp = "process.stdin.on('close', () => process.kill(Number(process.argv[1]), 'SIGKILL')).resume()";

/**
 * If this process is killed outright, workerd would live on and hold the port and the data. So each workerd gets a
 * watcher, which ends it when its pipe from this process closes. Miniflare does not give out the process id.
 */
export function watchWorkerd(): void {
  subscribe("child_process", (message) => {
    const child = (message as { process: ChildProcess }).process;
    child.once("spawn", () => {
      if (!/workerd(\.exe)?$/.test(child.spawnfile)) return;
      const watcher = spawn(process.execPath, ["-e", killOnHangUp, String(child.pid)], {
        stdio: ["pipe", "ignore", "ignore"],
      });
      child.once("exit", () => watcher.kill("SIGKILL"));
    });
  });
}
