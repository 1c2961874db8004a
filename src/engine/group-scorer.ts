import { Capacity } from "../core/async/capacity.ts";
import { byDeadline } from "../core/async/deadline.ts";
import { settleAll } from "../core/async/settle-all.ts";
import { pack } from "../core/problem.ts";
import { countedIn } from "../core/rewards/fill.ts";
import type { GroupScores } from "../core/rewards/group-scores.ts";
import { scoreJudgements, scoresOf } from "../core/rewards/group-scores.ts";
import type { GroupRewards } from "../core/rewards/reply.ts";
import type { Compilation } from "../core/rubric/rubric.ts";
import { sum } from "../core/scoring/formulas.ts";
import type { MethodName } from "../core/scoring/methods.ts";
import { readsDimensions } from "../core/scoring/methods.ts";
import { planFor } from "../core/scoring/plan.ts";
import { imagesOf } from "../core/transcript/conversation.ts";
import type { ModelClient } from "../llm/client.ts";
import { generatorOf, judgeNamed } from "../llm/models.ts";
import { Account } from "./account.ts";
import type { CallContext, Paid, ScoringContext, WithUsage } from "./context.ts";
import { applyFailurePolicy, refuseFrequentFailures, siblingKey } from "./failure-policy.ts";
import type { Group } from "./group.ts";
import { planInputsOf } from "./group.ts";
import { GroupJudge } from "./judge-group.ts";
import type { GroupScorerPort, Ports } from "./ports.ts";
import { Recorder } from "./recorder.ts";
import { emptyStore, RubricWriter } from "./rubric-writer.ts";
import { SlotPool } from "./scheduling/slot-pool.ts";
import type { Membership, SiblingStorage } from "./siblings.ts";
import { Siblings } from "./siblings.ts";
import { unkeptVerdicts, VerdictCache } from "./verdict-cache.ts";

export interface GroupHost {
  siblings: SiblingStorage;
  /** How much response text may be in hand before more is refused. */
  mostBytes: number;
  /** Keeps the host running until the work ends, though its caller has left. */
  keepAlive(work: Promise<unknown>): void;
}

interface Judged {
  compilation?: Compilation;
  byMethod: [MethodName, GroupScores][];
}

/** Hosts may share an isolate, and its memory. */
const answers = new Capacity();

/** Does all paid work for its prompts, so that equal work in flight is done once and outlives its caller. */
export class GroupScorer implements GroupScorerPort {
  readonly verdicts: VerdictCache;
  readonly siblings: Siblings;
  readonly #recorder: Recorder;
  readonly #writer: RubricWriter;
  readonly #pools = new Map<string, SlotPool>();

  constructor(
    private readonly ports: Ports,
    private readonly host: GroupHost,
  ) {
    this.#recorder = new Recorder(ports.store);
    this.#writer = new RubricWriter(ports.store);
    this.verdicts = new VerdictCache(ports.store, this.#recorder);
    this.siblings = new Siblings(host.siblings);
  }

  score(group: Group, context: ScoringContext): Paid<GroupRewards> {
    const key = siblingKey(group, context);
    if (!key) return pack(this.#score(group, context));
    const ids = group.answers.map(({ id }) => id);
    return pack(this.siblings.join(key, ids, context.settings, (member) => this.#score(group, context, member)));
  }

  /** For work other than scoring: it is queued, budgeted and counted in the same way. */
  withClient<T>(role: Role, context: CallContext, work: (client: ModelClient) => Promise<T>): Paid<T> {
    const paid = this.#paidBy(context, (account) => work(this.#clientOf(role, account, context)));
    return pack(byDeadline(paid, context.deadline));
  }

  writerFor({ keepsNothing }: CallContext): RubricWriter {
    return keepsNothing ? new RubricWriter(emptyStore) : this.#writer;
  }

  async #score(group: Group, context: ScoringContext, member?: Membership): Promise<WithUsage<GroupRewards>> {
    const bytes = sum(
      group.answers.flatMap(({ text = "", transcript = [] }) =>
        [text, ...imagesOf(transcript)].map(({ length }) => length),
      ),
    );
    // Work outlives a caller who gave up, so resent requests could pile up here though the Worker holds few.
    const most = context.priority === "reward" ? this.host.mostBytes : Number.POSITIVE_INFINITY;
    const judging = answers.hold(bytes, most, () =>
      this.#paidBy(context, (account) => this.#judge(group, context, account)),
    );
    judging.then(
      ({ value }) => member?.record(value.byMethod.slice(0, 1).flatMap(([, scores]) => countedIn(scores))),
      () => member?.record([]),
    );
    try {
      const judged = await byDeadline(judging, context.deadline);
      const { compilation, byMethod } = judged.value;
      const [[, first], ...others] = byMethod as [[MethodName, GroupScores], ...Judged["byMethod"]];
      await refuseFrequentFailures(this.ports, first, group, context);
      const scores = await applyFailurePolicy(first, group, context, member);
      // Only the first method trains, so only it is filled.
      const also = others.map(([name, each]) => [name, scoresOf(each)]);
      const ids = { rubric_id: group.rubric?.id ?? null, compilation_id: compilation?.id };
      return { ...judged, value: { ...ids, ...scores, ...(also.length > 0 && { also: Object.fromEntries(also) }) } };
    } catch (error) {
      member?.vacate();
      throw error;
    }
  }

  async #judge(group: Group, context: ScoringContext, account: Account): Promise<Judged> {
    const { settings, keepsNothing } = context;
    const { rubric } = group;
    const names = [...new Set([settings.method, ...settings.also])];
    const isNew = rubric && !group.stored && !keepsNothing;
    if (isNew)
      this.#recorder.rubric({ rubric, compilation: group.compilation, provisional: !context.mayWrite }, account);

    let { compilation } = group;
    if (rubric && !compilation && names.some(readsDimensions)) {
      const generator = this.#clientOf("generator", account, context);
      compilation = await this.writerFor(context).compilationOnFirstUse(rubric, settings.domain, generator);
    }

    const judge = this.#clientOf({ judge: settings.judge }, account, context);
    const judging = new GroupJudge(keepsNothing ? unkeptVerdicts : this.verdicts, judge, account, context.firstDraw);
    const byMethod = await settleAll(
      names.map(async (name): Promise<[MethodName, GroupScores]> => {
        const plan = planFor(name, planInputsOf({ ...group, compilation }, settings.step), settings, group.at);
        return [name, scoreJudgements(plan, await judging.judge(plan, group), group.lengths, settings)];
      }),
    );
    return { compilation, byMethod };
  }

  /** Runs work to its end, whether or not the caller waits, and records what it spent even if it fails. */
  #paidBy<T>({ payer }: CallContext, work: (account: Account) => Promise<T>): Promise<WithUsage<T>> {
    const account = new Account(this.ports, payer);
    this.#recorder.open(account);
    const paid = work(account)
      .finally(async () => {
        const [isRecorded] = await Promise.all([this.#recorder.close(account), account.settled()]);
        account.storageFailed ||= !isRecorded;
      })
      .then((value) => ({ value, usage: account.usage, storageFailed: account.storageFailed }));
    this.host.keepAlive(paid.catch(() => undefined));
    return paid;
  }

  #clientOf(role: Role, account: Account, { priority }: CallContext): ModelClient {
    const { models } = this.ports;
    const model = role === "generator" ? generatorOf(models) : judgeNamed(models, role.judge);
    const key = `${priority} ${model.name}`;
    const pool = this.#pools.get(key) ?? new SlotPool(this.ports.gateOf(model), model, priority);
    this.#pools.set(key, pool);
    return account.clientOf(model, pool, role === "generator" ? "generator_calls" : "judge_calls");
  }
}

type Role = "generator" | { judge?: string };
