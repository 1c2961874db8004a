// Reads the heap of the Worker's own isolate through workerd's inspector. The process holds far more: D1, and garbage.
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { fetch } from "miniflare";
import { type Service, scratchFolder, startService } from "../harness/local.ts";

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** The service as `rubricate serve` starts it, and a function that gives its live megabytes. */
export async function startInspected(settings: Record<string, string>): Promise<[Service, () => Promise<number>]> {
  const address = `127.0.0.1:${await freePort()}`;
  const wrapper = join(scratchFolder(), "workerd");
  const workerd = createRequire(import.meta.resolve("miniflare"))("workerd").default;
  writeFileSync(wrapper, `#!/bin/sh\nexec "${workerd}" "$@" --inspector-addr=${address}\n`, { mode: 0o755 });
  const service = await startService(scratchFolder(), { ...settings, MINIFLARE_WORKERD_PATH: wrapper });

  async function liveMegabytes(): Promise<number> {
    // Connected only meanwhile, since an inspector slows the Worker and keeps a record of its calls.
    const { webSocket } = await fetch(`http://${address}/core:user:rubricate`, { headers: { upgrade: "websocket" } });
    if (!webSocket) throw new Error("The inspector did not answer.");
    webSocket.accept();
    let sent = 0;
    const call = (method: string) =>
      new Promise<Record<string, number>>((resolve, reject) => {
        const id = ++sent;
        webSocket.addEventListener("message", ({ data }) => {
          const reply = JSON.parse(String(data));
          if (reply.id === id) reply.error ? reject(new Error(reply.error.message)) : resolve(reply.result);
        });
        webSocket.send(JSON.stringify({ id, method }));
      });
    // A snapshot starts with a full collection, and workerd has no other way to ask for one.
    const [, heap] = await Promise.all([call("HeapProfiler.takeHeapSnapshot"), call("Runtime.getHeapUsage")]);
    webSocket.close();
    const { usedSize = Number.NaN, embedderHeapUsedSize = 0, backingStorageSize = 0 } = heap;
    return Math.round((usedSize + embedderHeapUsedSize + backingStorageSize) / 1e5) / 10;
  }
  return [service, liveMegabytes];
}
