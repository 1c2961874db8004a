import { type ChildProcess, spawn } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";

const killOnHangUp = "process.stdin.on('close', () => process.kill(Number(process.argv[1]), 'SIGKILL')).resume()";
/** In a process group of its own, a child does not get the terminal's Ctrl-C. Windows would open a console for it. */
const detached = process.platform !== "win32";

type Unstarted = ChildProcess & { spawn(options: { file: string }): unknown };

/**
 * Takes charge of each workerd that Miniflare starts, since Miniflare does not give its process out. It is shielded from
 * Ctrl-C, so that it can be drained. And it gets a watcher that ends it when its pipe from this process closes: if this
 * process were killed outright, workerd would live on and hold the port and the data.
 */
export function adoptWorkerd(onStart: (workerd: ChildProcess) => void): void {
  subscribe("child_process", (message) => {
    const child = (message as { process: Unstarted }).process;
    const start = child.spawn.bind(child);
    child.spawn = (options) => {
      if (!/workerd(\.exe)?$/.test(options.file)) return start(options);
      child.once("spawn", () => {
        const watcher = spawn(process.execPath, ["-e", killOnHangUp, String(child.pid)], {
          stdio: ["pipe", "ignore", "ignore"],
          detached,
        });
        child.once("exit", () => watcher.kill("SIGKILL"));
        onStart(child);
      });
      return start(Object.assign(options, { detached }));
    };
  });
}
