import { sum } from "../../src/core/scoring/formulas.ts";
import { costOf, type Profile, tokensIn, type Usage } from "./judge.ts";
import { replyTo } from "./replies.ts";
import { type Group, itemsOf, type Method } from "./workload.ts";

/**
 * What no client can beat while it judges each response alone, with verdicts keyed by number: no instructions, every
 * shared token cached after a group's first call, no stall, and no slot ever idle.
 */
export function boundOf(profile: Profile, groups: Group[], method: Method): { seconds: number; cost: number } {
  const calls = groups.flatMap((group) => {
    const shared = [group.prompt, ...itemsOf(group, method).map(({ text }) => text)].join("\n");
    return group.responses.map(
      (response, index): Usage => ({
        input: tokensIn(shared + response),
        cached: index === 0 ? 0 : tokensIn(shared),
        output: tokensIn(replyTo(`${shared}\n${response}`, undefined)),
      }),
    );
  });
  const { slots, baseSeconds, prefillPerSecond, decodePerSecond, jitter } = profile;
  const busy = calls.map(
    ({ input, cached, output }) => baseSeconds + (input - cached) / prefillPerSecond + output / decodePerSecond,
  );
  const meanJitter = Math.exp(jitter ** 2 / 2);
  return { seconds: (meanJitter * sum(busy)) / slots, cost: sum(calls.map(costOf)) };
}
