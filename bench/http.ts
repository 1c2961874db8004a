import { Agent, request } from "node:http";
import { text } from "node:stream/consumers";

const agent = new Agent({ keepAlive: true, maxFreeSockets: 2048, timeout: 4000 });

export class Refusal extends Error {}

/** Not fetch, which takes several times the CPU from the service. Throws a Refusal for any status but 200. */
export function send(method: string, url: string, key: string, body?: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
    const sent = request(url, { method, agent, headers }, (response) =>
      text(response).then(
        (reply) => (response.statusCode === 200 ? resolve(reply) : reject(new Refusal(reply))),
        reject,
      ),
    );
    // The server may close an idle connection just as it is reused.
    sent.on("error", (error) => (sent.reusedSocket ? resolve(send(method, url, key, body)) : reject(error))).end(body);
  });
}

export async function post<T>(url: string, key: string, body: string): Promise<T> {
  return JSON.parse(await send("POST", url, key, body));
}

/** Keeps `most` under way, whatever order they end in, and gives their results in the order of `items`. */
export async function eachAtOnce<In, Out>(items: In[], most: number, work: (item: In) => Promise<Out>): Promise<Out[]> {
  const results: Out[] = [];
  const queue = items.entries();
  async function lane() {
    for (const [index, item] of queue) results[index] = await work(item);
  }
  await Promise.all(Array.from({ length: most }, lane));
  return results;
}
