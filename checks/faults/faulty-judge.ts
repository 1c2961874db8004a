import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { replyTo } from "../../harness/simulator/replies.ts";

const event = (data: object) => `data: ${JSON.stringify(data)}\n\n`;
const piece = (content: string, finish_reason?: string) => event({ choices: [{ delta: { content }, finish_reason }] });
const streaming = (response: ServerResponse) => response.writeHead(200, { "content-type": "text/event-stream" });

function answer(response: ServerResponse, reply: string): void {
  streaming(response).end(`${piece(reply, "stop")}data: [DONE]\n\n`);
}

function refuse(response: ServerResponse, status: number, headers = {}): void {
  response
    .writeHead(status, { "content-type": "application/json", ...headers })
    .end('{"error":{"message":"It broke"}}');
}

const pick = <T>(options: T[]) => options[Math.floor(Math.random() * options.length)] as T;
/** A fault that carries verdicts carries wrong ones, so that taking them would show in a reward. */
const reversed = (reply: string) => reply.replace(/true|false/g, (verdict) => String(verdict !== "true"));

const faults: Record<string, (response: ServerResponse, wrong: string) => unknown> = {
  "429": (response) => refuse(response, 429, pick([{}, { "retry-after-ms": "100" }])),
  "5xx": (response) => refuse(response, pick([500, 502, 503])),
  "error in a 200": (response, wrong) =>
    Math.random() < 0.5
      ? refuse(response, 200)
      : streaming(response).end(piece(wrong) + event({ error: { message: "It broke" } })),
  "cut stream": (response, wrong) => streaming(response).end(piece(pick([wrong, wrong.slice(0, -8)]))),
  stall: (response, wrong) => Math.random() < 0.5 && streaming(response).write(piece(wrong.slice(0, 9))),
  reset: (response) => response.socket?.resetAndDestroy(),
  "malformed verdicts": (response, wrong) =>
    answer(
      response,
      pick([
        wrong.replace(/"1":\w+,/, ""),
        wrong.replace(/true|false/, '"maybe"'),
        wrong.replace("{", '{"0":true,'),
        wrong + reversed(wrong),
        JSON.stringify(Object.values(JSON.parse(wrong))),
        "I cannot grade this.",
      ]),
    ),
};

/** A judge on loopback that answers at once from planted truth, but for a share of calls that go wrong at random. */
export async function startFaultyJudge(
  faultShare: number,
): Promise<{ baseUrl: string; counts: Record<string, number> }> {
  const counts: Record<string, number> = {};
  const server = createServer({ keepAliveTimeout: 120_000 }, async (request, response) => {
    const body = (await json(request).catch(() => undefined)) as { messages: { content: string }[] } | undefined;
    if (!body) return;
    const reply = replyTo(body.messages[1]?.content ?? "", undefined);
    const fault = Math.random() < faultShare ? pick(Object.keys(faults)) : "sound";
    counts[fault] = (counts[fault] ?? 0) + 1;
    if (fault === "sound") answer(response, reply);
    else faults[fault]?.(response, reversed(reply));
  });
  await once(server.listen({ host: "127.0.0.1", port: 0, backlog: 4096 }), "listening");
  return { baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`, counts };
}
