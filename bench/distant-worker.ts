// The Worker as on Cloudflare's network: 50 ms for each trip to an object or to D1, and six connections an object.
import { AsyncLocalStorage } from "node:async_hooks";
import type { Env } from "../src/features/env.ts";
import worker, * as objects from "../src/index.ts";

const tripMs = 50;
const connections = 6;

type Method = (...values: unknown[]) => unknown;

async function farAway(call: () => unknown): Promise<unknown> {
  await scheduler.wait(tripMs / 2);
  const result = await call();
  await scheduler.wait(tripMs / 2);
  return result;
}

let slowedD1 = false;

function distant(env: Env): Env {
  const statement = env.DB.prepare("select 1");
  for (const [owner, name] of slowedD1
    ? []
    : ([
        [env.DB, "batch"],
        [statement, "all"],
        [statement, "raw"],
        [statement, "run"],
      ] as const)) {
    const prototype = Object.getPrototypeOf(owner);
    const original = prototype[name];
    prototype[name] = function (...values: unknown[]) {
      return farAway(() => original.apply(this, values));
    };
  }
  slowedD1 = true;
  const namespaces = (["ROLLOUT_GROUP", "JUDGE_GATE", "RUN", "JOB"] as const).map((binding) => {
    const stub = (name: string) => env[binding].getByName(name) as unknown as Record<string, Method>;
    const getByName = (name: string) =>
      new Proxy(
        {},
        {
          get:
            (_, method: string) =>
            (...values: unknown[]) =>
              farAway(() => stub(name)[method]?.(...values)),
        },
      );
    return [binding, { getByName }];
  });
  return { ...env, ONE_PROCESS: false, ...Object.fromEntries(namespaces) };
}

const currentObject = new AsyncLocalStorage<{ waiting: number; queue: (() => void)[] }>();
const realFetch = globalThis.fetch;

globalThis.fetch = async (input, init) => {
  const object = currentObject.getStore();
  if (!object) throw new Error("A judge call was made outside an object, and would escape the limit.");
  if (object.waiting < connections) object.waiting += 1;
  else await new Promise<void>((resolve) => object.queue.push(resolve));
  try {
    return await realFetch(input, init);
  } finally {
    const next = object.queue.shift();
    if (next) next();
    else object.waiting -= 1;
  }
};

export class RolloutGroup extends objects.RolloutGroup {
  readonly #connections = { waiting: 0, queue: [] };

  constructor(state: DurableObjectState, env: Env) {
    super(state, distant(env));
  }

  override score(...values: Parameters<objects.RolloutGroup["score"]>): ReturnType<objects.RolloutGroup["score"]> {
    return currentObject.run(this.#connections, () => super.score(...values));
  }
}

export const { JudgeGate, Run, Job } = objects;

let distantEnv: Env | undefined;

export default {
  fetch(request: Request, env: Env, context: ExecutionContext) {
    distantEnv ??= distant(env);
    return worker.fetch(request, distantEnv, context);
  },
};
