import type { Observation } from "../../core/runs/observation.ts";
import { keptResponses } from "../../core/runs/observation.ts";
import { type Member, plus, type Totals, totalsOfGroup } from "../../core/runs/totals.ts";
import { mostLag } from "../../core/runs/trend.ts";

const keptGroups = 4;
const mostMembers = 256;

interface OpenGroup {
  step: number;
  id: string;
  members: Member[];
  isKept: boolean;
}

export interface Placed {
  step: number;
  /** What it adds to its step. */
  totals: Totals;
  /** Whether it had been counted before. */
  isResent: boolean;
  /** Where to store it, if it is one of the step's kept groups. */
  kept?: { id: string; piece: number };
}

/** Puts groups back together that arrive a response at a time, and knows a whole one when it is sent again. */
export class OpenGroups {
  constructor(private readonly storage: SyncKvStorage) {}

  place({ step: arrival, byCount, group, whole, size = mostMembers, members, usage }: Observation): Placed {
    const name = `${group}${whole ?? ""}`;
    const keyAt = (step: number) => `group ${sortable(step)} ${name}`;
    // A window's end may fall inside a group.
    const known =
      this.storage.get<OpenGroup>(keyAt(arrival)) ??
      (byCount ? this.storage.get<OpenGroup>(keyAt(arrival - 1)) : undefined);
    if (known && whole) return { step: arrival, totals: usage, isResent: true };

    const open = known && known.members.length < size ? known : this.#open(arrival, known ? `${known.id}+` : name);
    const all = [...open.members, ...members];
    this.storage.put<OpenGroup>(keyAt(open.step), { ...open, members: whole ? [] : all });
    const totals = plus(
      { ...totalsOfGroup(all), ...usage, unnumbered: Number(byCount) },
      totalsOfGroup(open.members),
      -1,
    );
    const piece = open.members.length;
    return {
      step: open.step,
      totals,
      isResent: false,
      kept: open.isKept && piece < keptResponses ? { id: open.id, piece } : undefined,
    };
  }

  #open(step: number, id: string): OpenGroup {
    const counter = `group ${sortable(step)}`;
    const earlier = this.storage.get<number>(counter) ?? 0;
    if (earlier === 0) this.#forgetFarFrom(step);
    this.storage.put(counter, earlier + 1);
    return { step, id, members: [], isKept: earlier < keptGroups };
  }

  #forgetFarFrom(step: number): void {
    const old = this.storage.list({ prefix: "group ", end: `group ${sortable(Math.max(0, step - mostLag))}` });
    for (const [key] of [...old]) this.storage.delete(key);
  }
}

export function sortable(number: number): string {
  return String(number).padStart(16, "0");
}
