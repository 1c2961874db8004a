import type { GroupRewards } from "../core/rewards/reply.ts";
import type { RubricRecord } from "../core/rubric/record.ts";
import type { Findings, VerdictRow } from "../core/scoring/verdict.ts";
import type { Message } from "../core/transcript/conversation.ts";
import type { UsageRow } from "../core/usage.ts";
import type { Model, Models } from "../llm/models.ts";
import type { Paid, ScoringContext } from "./context.ts";
import type { Group } from "./group.ts";
import type { RunPort } from "./runs/run-guard.ts";
import type { Gate } from "./scheduling/gate.ts";

/** What the engine needs from wherever it runs. The service gives it D1 and Durable Objects; `createScorer`, memory. */
export interface Ports {
  models: Models;
  store: Store;
  /** The queue that all callers of one model share. */
  gateOf(model: Model): Gate;
  runNamed(name: string): RunPort;
  /** Groups with equal prompts must reach the same scorer, which is what lets them share calls in flight. */
  scorerFor(prompt: Message[]): GroupScorerPort;
}

export interface GroupScorerPort {
  score(group: Group, context: ScoringContext): Paid<GroupRewards>;
}

export interface Store {
  findVerdicts(keys: string[]): Promise<(Findings | undefined)[]>;
  /** By a rubric's id, with its default compilation; or by a compilation's id, with that one. */
  findRubrics(ids: string[]): Promise<Map<string, RubricRecord>>;
  findGenerated(key: string): Promise<RubricRecord | undefined>;
  /** All or nothing. The first value stored under a key wins, so it gives the verdicts that are now under these keys. */
  write(changes: Changes): Promise<VerdictRow[]>;
}

export interface Changes {
  verdicts?: VerdictRow[];
  rubrics?: RubricRecord[];
  generated?: { key: string; rubric_id: string };
  usage?: UsageRow[];
}
