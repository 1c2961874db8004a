import { waitUntil } from "cloudflare:workers";
import { describeError, log } from "../../core/log.ts";
import type { RewardsReply } from "../../core/rewards/reply.ts";
import type { Ports } from "../../engine/ports.ts";
import { rescore } from "../../engine/rescore.ts";
import type { ScoredRequest } from "../../engine/score-request.ts";
import { scoreReadGroups, scoreRequest } from "../../engine/score-request.ts";
import type { Env } from "../env.ts";
import { portsOf } from "../ports.ts";
import { observe } from "./observation.ts";

/** Each is the engine's function on the service's ports, with the log and the run's monitor told afterwards. */
export const scoreGroups = inService(scoreRequest);
export const scorePrepared = inService(scoreReadGroups);
export const rescoreGroups = inService(rescore);

function inService<Rest extends unknown[]>(
  score: (ports: Ports, ...rest: Rest) => Promise<ScoredRequest>,
): (env: Env, ...rest: Rest) => Promise<RewardsReply> {
  return async (env, ...rest) => {
    const scored = await score(portsOf(env), ...rest);
    logFaults(scored);
    tellMonitor(env, scored);
    return scored.reply;
  };
}

function logFaults({ reply, payer, groups }: ScoredRequest): void {
  const storageFailed = groups.some((each) => each.storageFailed);
  if (!storageFailed && reply.summary.scored === reply.summary.total) return;
  const codes = reply.groups.flatMap(({ results }) =>
    results.flatMap((each) => (each.status === "unscored" ? each.error.code : [])),
  );
  log("scored_with_faults", {
    key_id: payer.keyId,
    run: payer.run,
    unscored: codes.length,
    codes: [...new Set(codes)].join(),
    storage_failed: Number(storageFailed),
  });
}

/** The reply does not wait for the monitor, and does not fail with it. */
function tellMonitor(env: Env, { settings, groups, monitor }: ScoredRequest): void {
  if (settings.run === undefined) return;
  const observations = groups.map(({ group, firstNumber, ...scored }) =>
    observe(group, scored, settings, { firstNumber, monitor }),
  );
  const observing = env.RUN.getByName(settings.run).observe(settings.run, observations);
  waitUntil(observing.catch((error) => log("monitor_unreachable", { error: describeError(error) })));
}
