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

/** What one method paid for an edit. `tone` is the class that colours it. */
export function Payment({
  method,
  tone,
  children,
  ...rewards
}: PropsWithChildren<Rewards & { method: string; tone: string }>) {
  const gain = gainOf(rewards);
  return (
    <div class={`payment ${tone}`}>
      <span class="method">{method}</span>
      <strong>{signed(gain)}</strong>
      <span class="muted small">
        {fixed(rewards.before)} → {fixed(rewards.after)}
      </span>
      {gain === undefined ? <Tag tone="warn">unscored</Tag> : children}
    </div>
  );
}
