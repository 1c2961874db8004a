import { once } from "node:events";
import { serve } from "@hono/node-server";
import { onTestFinished } from "vitest";
import { ScriptedJudge } from "./scripted-judge.ts";

/** A scripted judge on a real port, for one test. */
export async function loopbackJudge() {
  const judge = new ScriptedJudge();
  const server = serve({
    fetch: (request) => judge.fetch(request),
    hostname: "127.0.0.1",
    port: 0,
    overrideGlobalObjects: false,
  });
  await once(server, "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return { judge, base_url: `http://127.0.0.1:${server.address().port}/v1` };
}
