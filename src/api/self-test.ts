import { z } from "zod";
import { route } from "./route.ts";

const pauseMs = 2000;
const tried = 16;

export const routes = {
  pause: route({
    method: "get",
    path: "/v1/self-test/pause",
    scope: "admin",
    summary: "Answer after two seconds",
    reply: z.object({ started_at: z.number() }),
    async handle() {
      const started_at = Date.now();
      await scheduler.wait(pauseMs);
      return { started_at };
    },
  }),

  testConnections: route({
    method: "post",
    path: "/v1/self-test/connections",
    scope: "admin",
    summary: "Measure how many calls can wait for headers at once, by having the service call itself",
    reply: z.object({
      tried: z.int().describe("How many calls each measurement made."),
      one_request: z.int().describe("From one request to one object."),
      one_object: z
        .int()
        .describe("From two requests to one object. No more than `one_request` means that the limit is the object's."),
      two_objects: z
        .int()
        .describe(
          "From a request to each of two. No more than `one_request` means that all of a request's groups share it.",
        ),
    }),
    async handle({ env, request }) {
      const url = new URL("/v1/self-test/pause", request.url).href;
      const authorization = request.headers.get("authorization") ?? "";
      async function atOnce(objects: string[]): Promise<number> {
        const calls = objects.map((name) =>
          env.ROLLOUT_GROUP.getByName(name).timeCalls(url, authorization, tried / objects.length),
        );
        const starts = (await Promise.all(calls)).flat();
        return starts.filter((start) => start < Math.min(...starts) + 0.75 * pauseMs).length;
      }
      return {
        tried,
        one_request: await atOnce(["0"]),
        one_object: await atOnce(["0", "0"]),
        two_objects: await atOnce(["0", "1"]),
      };
    },
  }),
};
