import type { PropsWithChildren } from "hono/jsx";
import { Tag } from "./basics.tsx";
import { fixed, signed } from "./format.ts";

interface Rewards {
  before?: number | null;
  after?: number | null;
}

export function gainOf({ before, after }: Rewards): number | undefined {
  return typeof before === "number" && typeof after === "number" ? Number((after - before).toFixed(6)) : undefined;
}

/** What one method paid for an edit. `series` picks its colour. */
export function Payment({
  method,
  series,
  children,
  ...rewards
}: PropsWithChildren<Rewards & { method: string; series: number }>) {
  const gain = gainOf(rewards);
  return (
    <div class={`payment series-${series % 6}`}>
      <span class="method">{method}</span>
      <strong>{signed(gain)}</strong>
      <span class="muted small">
        {fixed(rewards.before)} → {fixed(rewards.after)}
      </span>
      {gain === undefined ? <Tag tone="warn">unscored</Tag> : children}
    </div>
  );
}
