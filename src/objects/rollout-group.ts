import { DurableObject } from "cloudflare:workers";
import { Capacity } from "../core/async/capacity.ts";
import { byDeadline } from "../core/async/deadline.ts";
import { settleAll } from "../core/async/settle-all.ts";
import type { Outcome } from "../core/audits/splices.ts";
import { hashOf } from "../core/hash.ts";
import { mostBytesHeld } from "../core/limits.ts";
import { type Packed, pack } from "../core/problem.ts";
import { type Tally, tally } from "../core/rewards/group-scores.ts";
import type { GroupRewards } from "../core/rewards/request.ts";
import type { Compilation, Rubric } from "../core/rubric/rubric.ts";
import { sum } from "../core/scoring/formulas.ts";
import { type MethodName, readsDimensions } from "../core/scoring/methods.ts";
import { planFor } from "../core/scoring/plan.ts";
import { type Message, normalPrompt } from "../core/transcript/conversation.ts";
import { Account } from "../engine/account.ts";
import type { Commission, Order } from "../engine/context.ts";
import { applyFailurePolicy, refuseFrequentFailures, siblingKey } from "../engine/failure-policy.ts";
import type { ChecklistBrief } from "../engine/generate/checklist.ts";
import { GroupJudging } from "../engine/judge-group.ts";
import { type Group, materialOf } from "../engine/read-groups.ts";
import { Recorder } from "../engine/recorder.ts";
import { type CompileOptions, RubricWorkshop, unkeptWorkshop, type Workshop } from "../engine/rubric-writer.ts";
import { SlotPool } from "../engine/scheduling/slot-pool.ts";
import { type Membership, Siblings } from "../engine/siblings.ts";
import { type Found, unkeptVerdicts, VerdictSource } from "../engine/verdict-cache.ts";
import { type EditOrder, Editor } from "../features/audits/editor.ts";
import { askPreference, type Pair } from "../features/audits/preference.ts";
import { generatorOf, judgeNamed, type Model } from "../features/config.ts";
import type { Env } from "../features/env.ts";
import type { Line } from "../llm/client.ts";
import type { Usage } from "../llm/spend.ts";
import { openDatabase } from "../store/database.ts";
import type { RubricRecord } from "../store/rubrics.ts";

export interface Delivery<T> {
  value: T;
  usage: Usage;
  /** Set when D1 would not take something. The value is still sound. */
  storageFailed: boolean;
}

interface Tallies {
  compilation?: Compilation;
  byMethod: [MethodName, Tally][];
}

/** On Cloudflare an object may wait on only six connections, so prompts are spread over many. */
const objectCount = 256;

/** Objects may share an isolate, and its memory. */
const answers = new Capacity();

/** Equal questions have equal prompts, so they all meet in one object. */
export function rolloutGroupFor(env: Env, prompt: Message[]): DurableObjectStub<RolloutGroup> {
  const shard = env.ONE_PROCESS ? 0 : Number.parseInt(hashOf(normalPrompt(prompt)).slice(0, 8), 16) % objectCount;
  return env.ROLLOUT_GROUP.getByName(String(shard));
}

/** Does all paid work for its prompts, so that equal work in flight is done once and outlives its caller. */
export class RolloutGroup extends DurableObject<Env> {
  readonly #db = openDatabase(this.env);
  readonly #recorder = new Recorder(this.#db);
  readonly #verdicts = new VerdictSource(this.#db, this.#recorder);
  readonly #workshop = new RubricWorkshop(this.#db);
  readonly #editor = new Editor(this.#db);
  readonly #siblings = new Siblings(this.ctx.storage);
  readonly #pools = new Map<string, SlotPool>();

  score(group: Group, order: Order): Promise<Packed<Delivery<GroupRewards>>> {
    const key = siblingKey(group, order);
    const ids = group.answers.map(({ id }) => id);
    return pack(
      key
        ? this.#siblings.join(key, ids, order.settings, (member) => this.#score(group, order, member))
        : this.#score(group, order),
    );
  }

  generate(brief: ChecklistBrief, commission: Commission): Promise<Packed<Delivery<RubricRecord>>> {
    return this.#write(commission, (line) => this.#workshopFor(commission).checklist(brief, line));
  }

  compile(rubric: Rubric, options: CompileOptions, commission: Commission): Promise<Packed<Delivery<Compilation>>> {
    return this.#write(commission, (line) => this.#workshopFor(commission).compilation(rubric, options, line));
  }

  edit(order: EditOrder, commission: Commission): Promise<Packed<Delivery<Outcome>>> {
    return this.#write(commission, (line) => this.#editor.edit(order, line));
  }

  compare(pair: Pair, judge: string | undefined, commission: Commission): Promise<Packed<Delivery<Found>>> {
    return this.#deliver(commission, (account) => {
      const line = this.#line(account, commission, "judge_calls", judgeNamed(this.env, judge));
      return askPreference(pair, line, this.#verdicts);
    });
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
    return this.#siblings.sweep();
  }

  #workshopFor({ keepsNothing }: Commission): Workshop {
    return keepsNothing ? unkeptWorkshop : this.#workshop;
  }

  #write<T>(commission: Commission, work: (line: Line) => Promise<T>): Promise<Packed<Delivery<T>>> {
    return this.#deliver(commission, (account) =>
      work(this.#line(account, commission, "generator_calls", generatorOf(this.env))),
    );
  }

  #deliver<T>(commission: Commission, work: (account: Account) => Promise<T>): Promise<Packed<Delivery<T>>> {
    const delivery = this.#paidBy(commission, async (account) => ({
      value: await work(account),
      storageFailed: false,
    }));
    return pack(byDeadline(delivery, commission.deadline));
  }

  async #score(group: Group, order: Order, member?: Membership): Promise<Delivery<GroupRewards>> {
    const bytes = sum(group.answers.map(({ text = "" }) => text.length));
    // Work outlives a caller who gave up, so resent requests could pile up here though the Worker holds few.
    const most = order.priority === "reward" ? mostBytesHeld(this.env) : Number.POSITIVE_INFINITY;
    const judged = answers.hold(bytes, most, () =>
      this.#paidBy(order, (account) => this.#judge(group, order, account)),
    );
    judged.then(
      ({ value }) => member?.record(value.byMethod[0]?.[1].standings ?? []),
      () => member?.record([]),
    );
    try {
      const delivery = await byDeadline(judged, order.deadline);
      const { compilation, byMethod } = delivery.value;
      const [[, first], ...others] = byMethod as [[MethodName, Tally], ...Tallies["byMethod"]];
      await refuseFrequentFailures(this.env, first, group, order);
      const scores = await applyFailurePolicy(first, group, order, member);
      // Only the first method trains, so only it is filled.
      const also = others.map(([name, { standings: _, ...rest }]) => [name, rest]);
      const ids = { rubric_id: group.rubric?.id ?? null, compilation_id: compilation?.id };
      return { ...delivery, value: { ...ids, ...scores, ...(also.length > 0 && { also: Object.fromEntries(also) }) } };
    } catch (error) {
      member?.vacate();
      throw error;
    }
  }

  async #judge(group: Group, order: Order, account: Account): Promise<Omit<Delivery<Tallies>, "usage">> {
    const { settings } = order;
    const { rubric } = group;
    const names = [...new Set([settings.method, ...settings.also])];
    const isNew = rubric && !group.stored && !order.keepsNothing;
    if (isNew) this.#recorder.rubric({ rubric, compilation: group.compilation, provisional: !order.mayWrite }, account);

    let { compilation } = group;
    if (rubric && !compilation && names.some(readsDimensions)) {
      const writer = this.#line(account, order, "generator_calls", generatorOf(this.env));
      compilation = await this.#workshopFor(order).compilationOnFirstUse(rubric, settings.domain, writer);
    }

    const line = this.#line(account, order, "judge_calls", judgeNamed(this.env, settings.judge));
    const judging = new GroupJudging(
      order.keepsNothing ? unkeptVerdicts : this.#verdicts,
      line,
      account.usage,
      order.firstDraw,
    );
    const byMethod = await settleAll(
      names.map(async (name): Promise<[MethodName, Tally]> => {
        const plan = planFor(name, materialOf({ ...group, compilation }, settings.step), settings, group.at);
        return [name, tally(plan, await judging.judge(plan, group), group.lengths, settings)];
      }),
    );
    return { value: { compilation, byMethod }, storageFailed: judging.storageFailed };
  }

  /** Runs work to its end, whether or not the caller waits, and records what it spent even if it fails. */
  #paidBy<T>(
    { payer }: Commission,
    work: (account: Account) => Promise<Omit<Delivery<T>, "usage">>,
  ): Promise<Delivery<T>> {
    const account = new Account(this.env, payer);
    const { usage } = account;
    this.#recorder.open(account);
    let isRecorded = false;
    const delivery = work(account)
      .finally(async () => {
        [isRecorded] = await Promise.all([this.#recorder.close(account), account.settled()]);
      })
      .then(({ value, storageFailed }) => ({ value, usage, storageFailed: storageFailed || !isRecorded }));
    this.ctx.waitUntil(delivery.catch(() => undefined));
    return delivery;
  }

  #line(account: Account, { priority }: Commission, counter: "judge_calls" | "generator_calls", model: Model): Line {
    const key = `${priority} ${model.name}`;
    const pool = this.#pools.get(key) ?? new SlotPool(this.env, model, priority);
    this.#pools.set(key, pool);
    return account.line(model, pool, counter);
  }
}
