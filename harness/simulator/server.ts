// Simulated judges on loopback. /PROFILE/NAME/v1 is one judge's base URL, and /PROFILE/NAME/bill takes its bill.
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { profiles, SimulatedJudge } from "./judge.ts";
import { replyTo, type Schema } from "./replies.ts";

interface Completion {
  messages: { content: string | { text: string }[] }[];
  stream?: boolean;
  response_format?: { json_schema?: { schema?: Schema } };
}

const judges = new Map<string, SimulatedJudge>();

function sendJson(response: ServerResponse, status: number, body: object, headers = {}): void {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const [, profile = "", name, rest] = (request.url ?? "").split("/");
  if (!(profile in profiles)) return sendJson(response, 404, {});
  const judge = judges.get(`${profile}/${name}`) ?? new SimulatedJudge(profiles[profile as keyof typeof profiles]);
  judges.set(`${profile}/${name}`, judge);
  if (rest === "bill") return sendJson(response, 200, judge.takeBill());

  const { messages, stream, response_format } = (await json(request)) as Completion;
  if (!judge.admits()) return sendJson(response, 429, { error: { message: "Too many requests at once" } });
  const prompt = messages
    .map(({ content }) => (typeof content === "string" ? content : content.map(({ text }) => text).join("")))
    .join("\n");
  const reply = replyTo(prompt, response_format?.json_schema?.schema);
  const hungUp = new AbortController();
  response.once("close", () => response.writableEnded || hungUp.abort());

  const event = (data: object) => `data: ${JSON.stringify(data)}\n\n`;
  if (stream) response.writeHead(200, { "content-type": "text/event-stream" });
  // Like vLLM, it sends headers before it has a slot.
  if (stream && profile !== "instant") response.flushHeaders();
  const emit = (content: string) => stream && response.write(event({ choices: [{ index: 0, delta: { content } }] }));
  const { input, cached, output } = await judge.serve(prompt, reply, emit, hungUp.signal);
  const usage = {
    prompt_tokens: input,
    completion_tokens: output,
    total_tokens: input + output,
    prompt_tokens_details: { cached_tokens: cached },
  };
  if (stream)
    return void response.end(
      `${event({ choices: [{ index: 0, delta: {}, finish_reason: "stop" }], usage })}data: [DONE]\n\n`,
    );
  const choices = [{ index: 0, message: { role: "assistant", content: reply }, finish_reason: "stop" }];
  sendJson(response, 200, {
    id: "simulated",
    object: "chat.completion",
    created: 0,
    model: "simulated",
    choices,
    usage,
  });
}

const server = createServer(
  { keepAliveTimeout: 120_000 },
  (request, response) => void handle(request, response).catch(() => response.destroy()),
);
server.listen({ host: "127.0.0.1", port: 0, backlog: 4096 }, () =>
  console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`),
);
