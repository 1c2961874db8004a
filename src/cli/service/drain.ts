import type { ChildProcess } from "node:child_process";

const drainSeconds = 60;
const signals = ["SIGINT", "SIGTERM"] as const;
/** npm passes on a Ctrl-C that its child has already had, and that echo is not a second one. */
const echoMs = 1000;

/**
 * On a signal, has workerd stop taking connections and answer the requests that it holds, and exits when it does. If
 * workerd dies unasked this process exits too, so that whatever runs the service can start it again.
 */
export function drainOnSignal(workerd: ChildProcess): void {
  let since: number | undefined;
  workerd.once("exit", (code, signal) => {
    if (since === undefined) console.error(`The runtime stopped by itself (${signal ?? code}).`);
    process.exit(since === undefined ? 1 : 0);
  });
  // npm hands SIGTERM to its shell, and some shells die without handing it on.
  const { ppid } = process;
  const isOrphaned = () => process.env.npm_lifecycle_event === "start" && process.ppid !== ppid;
  setInterval(() => since === undefined && isOrphaned() && process.emit("SIGTERM"), 250);
  for (const signal of signals) {
    // Miniflare's own listener would kill workerd at once.
    process.removeAllListeners(signal).on(signal, () => {
      if (since !== undefined) return Date.now() - since < echoMs || workerd.kill("SIGKILL");
      since = Date.now();
      setTimeout(
        () => console.error(`Finishing the requests in hand, for up to ${drainSeconds} s. Stop it again to skip that.`),
        echoMs,
      );
      setTimeout(() => workerd.kill("SIGKILL"), 1000 * drainSeconds);
      return workerd.kill("SIGTERM");
    });
  }
}
