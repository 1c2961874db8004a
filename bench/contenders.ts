import type { Service } from "../harness/local.ts";
import { type Group, itemsOf, type Method, rewardFrom, type Verdicts } from "../harness/simulator/workload.ts";
import type { Reply } from "../src/client/index.ts";
import { eachAtOnce, post } from "./http.ts";

export const arrivals = ["step", "group", "response"] as const;
export type Arrival = (typeof arrivals)[number];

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
  { url, key }: Pick<Service, "url" | "key">,
  bodies: string[],
  inFlight = bodies.length,
): Promise<(number | null)[]> {
  const replies = await eachAtOnce(bodies, inFlight, (body) => post<Reply<"rewards">>(`${url}/v1/rewards`, key, body));
  return replies.flatMap((reply) => {
    if (reply.usage.reused_calls > 0) throw new Error("A verdict came from the cache.");
    return reply.groups.flatMap(({ rewards }) => rewards);
  });
}

/** For rivals, which are asked only for verdicts. */
export function rewardsFrom(groups: Group[], method: Method, verdicts: Verdicts): (number | null)[] {
  const items = groups.flatMap((group) => group.responses.map(() => itemsOf(group, method)));
  return verdicts.map((each, index) => each && rewardFrom(items[index] ?? [], each));
}
