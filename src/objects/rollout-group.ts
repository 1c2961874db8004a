import { DurableObject } from "cloudflare:workers";
import type { Pair } from "../core/audits/audit.ts";
import type { EditRequest } from "../core/audits/edits.ts";
import type { Outcome } from "../core/audits/splices.ts";
import { mostBytesHeld } from "../core/limits.ts";
import type { GroupRewards } from "../core/rewards/reply.ts";
import type { RubricRecord } from "../core/rubric/record.ts";
import type { Compilation, Rubric } from "../core/rubric/rubric.ts";
import type { CallContext, Paid, ScoringContext } from "../engine/context.ts";
import type { ChecklistRequest } from "../engine/generate/checklist.ts";
import type { Group } from "../engine/group.ts";
import { GroupScorer } from "../engine/group-scorer.ts";
import type { CompileOptions } from "../engine/rubric-writer.ts";
import type { FindingsOrFailure } from "../engine/verdict-cache.ts";
import { Editor } from "../features/audits/editor.ts";
import { askPreference } from "../features/audits/preference.ts";
import type { Env, RolloutGroupApi } from "../features/env.ts";
import { portsOf, wakeIn } from "../features/ports.ts";
import { openDatabase } from "../store/database.ts";

/** Hosts the engine's scorer for a share of the prompts, so that equal work in flight meets in one place. */
export class RolloutGroup extends DurableObject<Env> implements RolloutGroupApi {
  readonly #editor = new Editor(openDatabase(this.env));
  readonly #scorer = new GroupScorer(portsOf(this.env), {
    siblings: { kv: this.ctx.storage.kv, sweepIn: (ms) => wakeIn(this.ctx.storage, ms) },
    mostBytes: mostBytesHeld(this.env),
    keepAlive: (work) => this.ctx.waitUntil(work),
  });

  score(group: Group, context: ScoringContext): Paid<GroupRewards> {
    return this.#scorer.score(group, context);
  }

  generate(request: ChecklistRequest, context: CallContext): Paid<RubricRecord> {
    const writer = this.#scorer.writerFor(context);
    return this.#scorer.withClient("generator", context, (client) => writer.checklist(request, client));
  }

  compile(rubric: Rubric, options: CompileOptions, context: CallContext): Paid<Compilation> {
    const writer = this.#scorer.writerFor(context);
    return this.#scorer.withClient("generator", context, (client) => writer.compilation(rubric, options, client));
  }

  edit(request: EditRequest, context: CallContext): Paid<Outcome> {
    return this.#scorer.withClient("generator", context, (client) => this.#editor.edit(request, client));
  }

  compare(pair: Pair, judge: string | undefined, context: CallContext): Paid<FindingsOrFailure> {
    return this.#scorer.withClient({ judge }, context, (client) => askPreference(pair, client, this.#scorer.verdicts));
  }

  /** For the self-test. Gives when each call reached the service. */
  timeCalls(url: string, authorization: string, count: number): Promise<number[]> {
    const calls = Array.from({ length: count }, async () => {
      const response = await fetch(url, { headers: { authorization }, redirect: "manual" });
      if (!response.ok) throw new Error(`The service could not call itself: status ${response.status}`);
      return (await response.json<{ started_at: number }>()).started_at;
    });
    return Promise.all(calls);
  }

  override alarm(): Promise<void> {
    return this.#scorer.siblings.sweep();
  }
}
