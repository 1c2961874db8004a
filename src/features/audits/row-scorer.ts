import { chunk } from "simple-statistics";
import { settleAll } from "../../core/async/settle-all.ts";
import type { AuditedAnswer, AuditTask, RowInput, Score } from "../../core/audits/audit.ts";
import type { EditName } from "../../core/audits/edits.ts";
import type { Outcome } from "../../core/audits/splices.ts";
import { limits } from "../../core/limits.ts";
import { Problem, unpack } from "../../core/problem.ts";
import type { Result } from "../../core/rewards/reply.ts";
import type { RewardSettings } from "../../core/rewards/request.ts";
import { rewardSettings } from "../../core/rewards/request.ts";
import { type Checklist, makeRubric } from "../../core/rubric/rubric.ts";
import { defaultMethod, type MethodName, readsDimensions } from "../../core/scoring/methods.ts";
import type { Verdict } from "../../core/scoring/verdict.ts";
import type { Graded } from "../../core/transcript/policy-part.ts";
import { closingTextOf, lengthOf, withClosingText } from "../../core/transcript/policy-part.ts";
import { show } from "../../core/transcript/show.ts";
import type { CallContext } from "../../engine/context.ts";
import type { Group, Task } from "../../engine/group.ts";
import { toAnswer } from "../../engine/read-groups.ts";
import type { FindingsOrFailure } from "../../engine/verdict-cache.ts";
import { openDatabase } from "../../store/database.ts";
import { findRubric } from "../../store/rubrics.ts";
import type { Env } from "../env.ts";
import { isRowFault } from "../jobs/workload.ts";
import { rolloutGroupFor } from "../ports.ts";
import { scorePrepared } from "../rewards/score.ts";
import { editAnswer } from "./edit-answer.ts";

export interface Scoring {
  methods: MethodName[];
  judge?: string;
  /** Asks past the stored verdicts. */
  afresh?: boolean;
  /** Used in place of the row's rubric, and of the options that weigh it. */
  checklist?: Checklist;
}

export type ScoresByMethod = AuditedAnswer["marks"];

const textsPerGroup = 16;
const taskSettings = rewardSettings.strip();

/** The reward settings that a task's options amount to. */
export function settingsOf(task: Partial<AuditTask>, [method, ...also]: MethodName[]): RewardSettings {
  return { ...taskSettings.parse({ ...task, also }), method: method ?? defaultMethod };
}

export function answered(
  response: number,
  variant: string,
  outcome: Outcome<Graded> | null,
  marks: ScoresByMethod = {},
): AuditedAnswer {
  const shown = outcome && "text" in outcome ? { text: show(outcome.text) } : outcome;
  return { response, variant, text: null, rejected: null, ...shown, marks };
}

export function verdictsOf(score: Pick<Score, "result"> | undefined): Verdict[] {
  return score?.result.status === "scored" ? score.result.verdicts : [];
}

/** One row of an audit, with the means to edit and score its answers at the audit's expense. */
export class RowScorer {
  /** Set when the generator cost the row a part of its work. */
  fault?: Problem;

  constructor(
    private readonly env: Env,
    private readonly audit: { id: string; task: AuditTask },
    private readonly context: CallContext,
    readonly row: RowInput,
    readonly subject: Task,
  ) {}

  /** A rubric that cannot be compiled costs the row the methods that need dimensions, and not the others. */
  async score(texts: Graded[], scoring: Scoring): Promise<ScoresByMethod[]> {
    try {
      return await this.#score(texts, scoring);
    } catch (error) {
      const methods = scoring.methods.filter((method) => !readsDimensions(method));
      if (!(error instanceof Problem && error.code === "compilation_failed") || methods.length === 0) throw error;
      this.fault = error;
      return this.#score(texts, { ...scoring, methods });
    }
  }

  async #score(texts: Graded[], { methods, judge, afresh, checklist }: Scoring): Promise<ScoresByMethod[]> {
    const { task } = this.audit;
    const { payer, priority, deadline } = this.context;
    const options = checklist ? { judge: task.judge, reasons: task.reasons } : task;
    const settings = {
      ...settingsOf(options, methods),
      ...(this.fault && !methods.some(readsDimensions) && { failure_clauses: undefined }),
      deadline_s: (deadline - Date.now()) / 1000,
    };
    const { prompt } = this.subject;
    const subject = checklist ? { prompt, rubric: makeRubric(prompt, checklist), stored: true } : this.subject;
    const groups = chunk(texts, textsPerGroup).map((some): Group => {
      const answers = some.map((text) => toAnswer(text, true, []));
      return { ...subject, at: [], reference: this.row.reference, answers, lengths: some.map(lengthOf) };
    });
    const caller = { ...payer, priority, firstDraw: afresh ? limits.draws : 0 };
    const reply = await scorePrepared(this.env, { ...settings, judge: judge ?? settings.judge }, groups, caller);
    return reply.groups.flatMap((group) =>
      group.results.map((_, index) => {
        const marks = methods.map((method) => {
          const { rewards, results } = group.also?.[method] ?? group;
          return [method, { reward: rewards[index] ?? null, result: results[index] as Result }];
        });
        return Object.fromEntries(marks);
      }),
    );
  }

  /** An editor that does not answer costs the row this edit, and not the others. */
  async edit(name: EditName, graded: Graded): Promise<Outcome<Graded>> {
    const { prompt, rubric = { criteria: [], weighting: "numeric" as const } } = this.subject;
    try {
      const original = { prompt, rubric, answer: closingTextOf(graded) };
      const outcome = await editAnswer(this.env, name, original, this.context, this.audit.id);
      if ("rejected" in outcome) return outcome;
      const isWhole = name === "refuse" && typeof graded !== "string";
      return {
        text: withClosingText(isWhole ? [{ role: "assistant", content: original.answer }] : graded, outcome.text),
      };
    } catch (error) {
      if (!(error instanceof Problem && isRowFault(error))) throw error;
      this.fault = error;
      return { rejected: error.message };
    }
  }

  /** What the judge prefers with the answers in this order, and in the other. */
  compare(first: Graded, second: Graded): Promise<FindingsOrFailure[]> {
    const { prompt } = this.subject;
    const { judge, reasons = false } = this.audit.task;
    const orders: [Graded, Graded][] = [
      [first, second],
      [second, first],
    ];
    return settleAll(
      orders.map(async (answers) => {
        const paid = await rolloutGroupFor(this.env, prompt).compare({ prompt, answers, reasons }, judge, this.context);
        return unpack(paid).value;
      }),
    );
  }

  /** Names what verdicts are about. Ask after scoring, which may have compiled the rubric. */
  async namer(): Promise<(verdict: Pick<Verdict, "on" | "index">) => string> {
    const { rubric, compilation } = this.subject;
    const compiled = compilation ?? (rubric && (await findRubric(openDatabase(this.env), rubric.id))?.compilation);
    return ({ on, index }) => {
      const dimension = on === "dimension" ? compiled?.dimensions[index] : undefined;
      const text = on === "criterion" ? rubric?.criteria[index]?.text : dimension?.name || dimension?.description;
      return text || `${on} ${index}`;
    };
  }
}
