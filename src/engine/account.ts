import { batched, batchedWrite } from "../core/async/batched.ts";
import { Problem } from "../core/problem.ts";
import type { Amount, Budget } from "../core/runs/run.ts";
import type { Usage, UsageRow } from "../core/usage.ts";
import { totalUsage, usageFields } from "../core/usage.ts";
import type { ModelClient } from "../llm/client.ts";
import type { Model } from "../llm/models.ts";
import { costOf, isPriced, type Tokens, unpriced } from "../llm/spend.ts";
import type { Payer } from "./context.ts";
import type { Ports } from "./ports.ts";
import type { Settlement } from "./runs/ledger.ts";
import type { SlotPool } from "./scheduling/slot-pool.ts";

export function refuseUnpriced(budget: Budget | null | undefined, model: Model): void {
  if (budget?.cost !== undefined && !isPriced(model)) throw unpriced(`${model.model} has no prices`);
}

/** What one piece of work spends. */
export class Account {
  readonly usage: Usage = totalUsage([]);
  /** Set when the store would not take something that was paid for. */
  storageFailed = false;
  #recorded: Usage = totalUsage([]);
  readonly #settlements: Promise<unknown>[] = [];

  constructor(
    private readonly ports: Pick<Ports, "runNamed">,
    readonly payer: Payer,
  ) {}

  clientOf(model: Model, slots: SlotPool, counter: "judge_calls" | "generator_calls"): ModelClient {
    return {
      model,
      takeSlot: (entry) => slots.take(entry),
      reserve: async (most) => {
        refuseUnpriced(this.payer.budget, model);
        const reserved = this.payer.budget && amountOf(model, most());
        const reservation = reserved && (await this.#reserve(reserved));
        this.usage[counter] += 1;
        return (used) => {
          this.#count(model, used);
          // If this is lost, the whole reservation stays charged, and the cap still holds.
          if (reservation)
            this.#settlements.push(
              this.#settle({ reservation, reserved, used: amountOf(model, used) }).catch(() => {}),
            );
        };
      },
    };
  }

  get hasUnrecorded(): boolean {
    return usageFields.some((field) => this.usage[field] !== this.#recorded[field]);
  }

  takeUnrecorded(): UsageRow {
    const row = { ...this.usage, run: this.payer.run ?? "", key_id: this.payer.keyId };
    for (const field of usageFields) row[field] -= this.#recorded[field];
    this.#recorded = { ...this.usage };
    return row;
  }

  async settled(): Promise<void> {
    await Promise.all(this.#settlements);
  }

  #count(model: Model, tokens: Tokens): void {
    this.usage.input_tokens += tokens.input;
    this.usage.cached_input_tokens += tokens.cachedInput;
    this.usage.output_tokens += tokens.output;
    this.usage.cost += costOf(model, tokens);
  }

  get #run() {
    return this.ports.runNamed(this.payer.run ?? "");
  }

  readonly #reserveOnce = batched<Amount, string | null>(async (amounts) => {
    const grants = await this.#run.reserve(this.payer.run ?? "", amounts);
    return grants.map((grant) => ("problem" in grant ? Problem.from(grant.problem) : grant.value));
  });

  /** The ledger answers null when the amount does not fit yet, but may once calls in flight are settled. */
  async #reserve(amount: Amount): Promise<string> {
    return (await this.#reserveOnce(amount)) ?? this.#reserve(amount);
  }

  readonly #settle = batchedWrite<Settlement>((settlements) => this.#run.settle(settlements));
}

function amountOf(model: Model, tokens: Tokens): Amount {
  return { calls: 1, tokens: tokens.input + tokens.output, cost: costOf(model, tokens) };
}
