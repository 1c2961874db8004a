import { genericHeldOut } from "../../core/audits/held-out.ts";
import { describeError, log } from "../../core/log.ts";
import { Problem } from "../../core/problem.ts";
import { rewardSettings } from "../../core/rewards/request.ts";
import { makeRubric } from "../../core/rubric/rubric.ts";
import type { MonitorSettings } from "../../core/runs/monitor.ts";
import type { Observation } from "../../core/runs/observation.ts";
import type { Payer } from "../../engine/context.ts";
import { toAnswer } from "../../engine/read-groups.ts";
import type { Env } from "../env.ts";
import { scorePrepared } from "../rewards/score.ts";

/** A judge that falls this far behind would fill the object's memory with text. Further probes count as failed. */
const mostWaiting = 256;

/** Scores sampled responses on held-out criteria. Nothing waits for it, and it stores no text or verdict. */
export class Prober {
  #waiting = 0;

  constructor(private readonly env: Env) {}

  async score(
    { prompt, answers }: NonNullable<Observation["probes"]>,
    { judge, criteria = genericHeldOut }: NonNullable<MonitorSettings["probe"]>,
    payer: Omit<Payer, "keyId">,
  ): Promise<(number | null)[]> {
    const failed = answers.map(() => null);
    if (this.#waiting >= mostWaiting) return failed;
    this.#waiting += answers.length;
    try {
      const group = {
        prompt,
        rubric: makeRubric(prompt, criteria),
        stored: false,
        at: [],
        answers: answers.map((graded) => toAnswer(graded, true, [])),
      };
      const caller = { ...payer, keyId: "probe", priority: "background", keepsNothing: true } as const;
      const reply = await scorePrepared(this.env, rewardSettings.parse({ method: "explicit", judge }), [group], caller);
      return reply.groups[0]?.rewards ?? failed;
    } catch (error) {
      log("probe_failed", { error: error instanceof Problem ? error.code : describeError(error) });
      return failed;
    } finally {
      this.#waiting -= answers.length;
    }
  }
}
