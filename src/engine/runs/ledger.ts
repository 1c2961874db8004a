import { setTimeout as sleep } from "node:timers/promises";
import { deferred } from "../../core/async/deferred.ts";
import type { KeyValue } from "../../core/key-value.ts";
import type { Packed } from "../../core/problem.ts";
import { type Amount, type Budget, measures } from "../../core/runs/run.ts";

export interface Settlement {
  reservation: string;
  reserved: Amount;
  used: Amount;
}

/** How long a reservation that does not fit waits for others to settle before its caller asks again. */
const patienceMs = 1000;
/** A reservation this old belongs to a caller that died. It stays charged, but nobody waits for it. */
const reservationLifeMs = 180_000;

const nothing: Amount = { calls: 0, tokens: 0, cost: 0 };

function plus(a: Amount, b: Amount, sign = 1): Amount {
  return { calls: a.calls + sign * b.calls, tokens: a.tokens + sign * b.tokens, cost: a.cost + sign * b.cost };
}

/**
 * Charges the most that a call can use before it is sent, and refunds the rest afterwards. The charge is stored before
 * the caller hears of it, so a crash can leave too much charged but never too little.
 */
export class Ledger {
  readonly #open = new Map<string, number>();
  #settled = deferred<void>();

  constructor(private readonly storage: KeyValue) {}

  get charged(): Amount {
    return this.storage.get<Amount>("charged") ?? nothing;
  }

  /** Takes in what was spent while there was no budget. */
  raiseTo(spent: Amount): void {
    const { charged } = this;
    this.storage.put(
      "charged",
      Object.fromEntries(measures.map((each) => [each, Math.max(charged[each], spent[each])])),
    );
  }

  /** For each amount a reservation, a refusal, or null to ask again. */
  async reserve(name: string, budget: Budget, amounts: Amount[]): Promise<Packed<string | null>[]> {
    let { charged } = this;
    const grants = amounts.map((amount): Packed<string | null> => {
      const after = plus(charged, amount);
      const over = measures.find((measure) => after[measure] > (budget[measure] ?? Number.POSITIVE_INFINITY));
      if (over && over !== "calls" && this.#refundsAreDue()) return { value: null };
      if (over) {
        const who = name.includes(":") ? `This ${name.split(":")[0]}` : `"${name}"`;
        const detail = `${who} has used ${Number(charged[over].toFixed(6))} of its budget of ${budget[over]} (${over}), too much for another call. Raise the budget to go on.`;
        return { problem: { code: "budget_spent", detail } };
      }
      charged = after;
      const reservation = crypto.randomUUID();
      this.#open.set(reservation, Date.now());
      return { value: reservation };
    });
    this.storage.put("charged", charged);
    if (grants.every((grant) => "value" in grant && grant.value === null)) {
      await Promise.race([this.#settled.promise, sleep(patienceMs)]);
    }
    return grants;
  }

  settle(settlements: Settlement[]): void {
    const after = settlements.reduce((sum, { reserved, used }) => plus(plus(sum, used), reserved, -1), this.charged);
    this.storage.put("charged", after);
    for (const { reservation } of settlements) this.#open.delete(reservation);
    this.#settled.resolve();
    this.#settled = deferred();
  }

  #refundsAreDue(): boolean {
    for (const [reservation, opened] of this.#open)
      if (opened < Date.now() - reservationLifeMs) this.#open.delete(reservation);
    return this.#open.size > 0;
  }
}
