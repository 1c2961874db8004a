import { hashOf } from "../core/hash.ts";
import type { Message } from "../core/transcript/conversation.ts";
import { normalPrompt } from "../core/transcript/conversation.ts";
import type { Ports } from "../engine/ports.ts";
import type { Model } from "../llm/models.ts";
import { openDatabase } from "../store/database.ts";
import { storeIn } from "../store/engine-store.ts";
import { configOf } from "./config.ts";
import type { Env, JudgeGateApi, RolloutGroupApi } from "./env.ts";
import { retried } from "./retried.ts";

/** On Cloudflare an object may wait on only six connections, so prompts are spread over many. */
const objectCount = 256;

export function rolloutGroupFor(env: Env, prompt: Message[]): RolloutGroupApi {
  const shard = env.ONE_PROCESS ? 0 : Number.parseInt(hashOf(normalPrompt(prompt)).slice(0, 8), 16) % objectCount;
  return env.ROLLOUT_GROUP.getByName(String(shard));
}

export function gateOf(env: Env, { base_url, model }: Model): JudgeGateApi {
  return env.JUDGE_GATE.getByName(`${base_url} ${model}`);
}

/** The engine's ports, on D1 and the objects. A stub that has thrown stays broken, so each call takes a new one. */
export function portsOf(env: Env): Ports {
  return {
    get models() {
      return configOf(env);
    },
    store: storeIn(openDatabase(env)),
    gateOf: (model) => ({
      acquire: (demand) => retried(() => gateOf(env, model).acquire(demand)),
      release: (reports) => gateOf(env, model).release(reports),
      renew: (leases) => gateOf(env, model).renew(leases),
      examine: (suspect) => gateOf(env, model).examine(suspect),
    }),
    runNamed: (name) => env.RUN.getByName(name),
    scorerFor: (prompt) => ({ score: (...given) => retried(() => rolloutGroupFor(env, prompt).score(...given)) }),
  };
}

/** Sets an object's alarm, unless one is already set. */
export async function wakeIn(storage: DurableObjectStorage, ms: number): Promise<void> {
  if ((await storage.getAlarm()) === null) await storage.setAlarm(Date.now() + ms);
}
