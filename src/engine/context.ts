import type { RewardSettings } from "../core/rewards/request.ts";
import type { Payer } from "./account.ts";
import type { Priority } from "./scheduling/judge-queue.ts";

/** Who wants a piece of work done, and by when. */
export interface Commission {
  payer: Payer;
  priority: Priority;
  /** In milliseconds since 1970. */
  deadline: number;
  /** Stores no prompt, rubric or verdict, only what was spent. Nothing is then shared with other callers either. */
  keepsNothing?: boolean;
}

/** How one group is to be scored. */
export interface Order extends Commission {
  settings: RewardSettings;
  scorer: string;
  /** Whether dimensions that the caller supplies may become a rubric's default, for everyone. */
  mayWrite: boolean;
  /** Draws are numbered from here. A later number asks the same question afresh, past the stored verdicts. */
  firstDraw: number;
  /** The Run object that counts failures, and the number there of this group's first response. */
  window?: { name: string; firstNumber: number };
}
