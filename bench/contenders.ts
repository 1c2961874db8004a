import { Agent, request } from "node:http";
import { json } from "node:stream/consumers";
import type { Reply } from "../src/client/index.ts";
import type { Service } from "./local.ts";
import { type Group, itemsOf, type Method, rewardFrom } from "./workload.ts";

export const arrivals = ["step", "group", "response"] as const;
export type Arrival = (typeof arrivals)[number];

const agent = new Agent({ keepAlive: true, maxFreeSockets: 2048, timeout: 4000 });

/** Not fetch, which takes several times the CPU from the service. */
export function post<T>(url: string, key: string, body: string): Promise<T> {
  return new Promise((resolve, reject) => {
    const options = { method: "POST", agent, headers: { authorization: `Bearer ${key}` } };
    const sent = request(url, options, (response) => resolve(json(response) as Promise<T>));
    // The server may close an idle connection just as it is reused.
    sent.on("error", (error) => (sent.reusedSocket ? resolve(post(url, key, body)) : reject(error))).end(body);
  });
}

/** The requests of a step: one in all, one for each group, or one for each response. */
export function bodiesOf(groups: Group[], arrival: Arrival, options: { method: Method; reasons?: boolean }): string[] {
  const sent =
    options.method === "explicit"
      ? groups.map((group) => ({ ...group, rubric: { criteria: group.rubric.criteria } }))
      : groups;
  const requests = {
    step: () => [sent],
    group: () => sent.map((group) => [group]),
    response: () => sent.flatMap((group) => group.responses.map((response) => [{ ...group, responses: [response] }])),
  };
  return requests[arrival]().map((each) => JSON.stringify({ ...options, groups: each }));
}

export async function sendAll(
  { url, key }: Service,
  bodies: string[],
  inFlight = bodies.length,
): Promise<(number | null)[]> {
  const replies: Reply<"rewards">[] = [];
  const queue = bodies.entries();
  async function send() {
    for (const [index, body] of queue) replies[index] = await post(`${url}/v1/rewards`, key, body);
  }
  await Promise.all(Array.from({ length: inFlight }, send));
  return replies.flatMap((reply) => {
    if (!reply.groups) throw new Error(JSON.stringify(reply));
    if (reply.usage.reused_calls > 0) throw new Error("A verdict came from the cache.");
    return reply.groups.flatMap(({ rewards }) => rewards);
  });
}

/** For rivals, which are asked only for verdicts. */
export function rewardsFrom(groups: Group[], method: Method, verdicts: (boolean[] | null)[]): (number | null)[] {
  const items = groups.flatMap((group) => group.responses.map(() => itemsOf(group, method)));
  return verdicts.map((each, index) => each && rewardFrom(items[index] ?? [], each));
}
