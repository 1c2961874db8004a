import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";

export interface Metered {
  calls: number;
  input: number;
  cached: number;
  output: number;
  /** What llama.cpp says it spent on these calls, without their wait for a slot. */
  busyMs: number;
}

/** A loopback proxy to a plain HTTP judge. It adds up the usage that the judge reports, alike for every client. */
export async function startMeter(judge: URL): Promise<{ baseUrl: string; stop(): Metered }> {
  const total: Metered = { calls: 0, input: 0, cached: 0, output: 0, busyMs: 0 };
  const server = createServer((incoming, outgoing) => {
    const { method, headers, url: path } = incoming;
    const onward = request(judge, { method, headers, path, agent: false }, (reply) => {
      let body = "";
      reply.on("data", (piece) => {
        body += piece;
      });
      reply.on("end", () => {
        const count = (field: string) =>
          Number([...body.matchAll(RegExp(`"${field}": ?(\\d+)`, "g"))].at(-1)?.[1] ?? 0);
        total.calls += 1;
        total.input += count("prompt_tokens");
        total.cached += count("cached_tokens");
        total.output += count("completion_tokens");
        total.busyMs += count("prompt_ms") + count("predicted_ms");
      });
      reply.pipe(outgoing.writeHead(reply.statusCode ?? 502, reply.headers));
    });
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
    outgoing.on("close", () => onward.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}${judge.pathname}`,
    stop() {
      server.close().closeAllConnections();
      return total;
    },
  };
}
