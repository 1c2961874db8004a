import { hashOf } from "../hash.ts";
import { ask } from "../judge/ask.ts";
import type { Failure } from "../judge/failure.ts";
import { mimicsVerdicts } from "../judge/json-reply.ts";
import type { Line } from "../judge/line.ts";
import { factsFor, type JudgeCall, judgeCallsOf } from "../judge/prompt.ts";
import type { Usage } from "../judge/spend.ts";
import type { Message } from "../rubric/conversation.ts";
import type { Plan } from "../scoring/plan.ts";
import type { Item } from "../scoring/questions.ts";
import { ruleCheck } from "../scoring/rule-checks.ts";
import type { Verdict } from "../scoring/verdict.ts";
import { settleAll } from "../settle-all.ts";
import { type Answer, responseIdOf } from "./prepare.ts";
import type { Judgement } from "./shapes.ts";
import type { Found, Verdicts } from "./verdict-source.ts";

const emptyId = responseIdOf("");

/** Gets the verdicts that plans need for one group's answers. Each answer is judged alone. */
export class GroupJudging {
  /** Set when D1 would not take a verdict. */
  storageFailed = false;

  constructor(
    private readonly source: Verdicts,
    private readonly line: Line,
    private readonly usage: Usage,
    private readonly firstDraw: number,
  ) {}

  judge(plan: Plan, prompt: Message[], answers: Answer[]): Promise<Judgement[]> {
    const calls = judgeCallsOf(plan, prompt, this.line.model);
    const checkRules = this.#ruleChecker(plan);
    return settleAll(
      answers.map(async (answer): Promise<Judgement> => {
        const response_id = answer.id;
        if (response_id === emptyId) return { status: "scored", response_id, verdicts: [], empty: true };

        if (answer.failure) return { status: "unscored", response_id, error: answer.failure };
        const ruled = await checkRules(answer);
        if ("failure" in ruled) return { status: "unscored", response_id, error: ruled.failure };
        const verdicts = plan.ruled.map(
          ({ index }, place): Verdict => ({
            on: "criterion",
            index,
            value: ruled.findings[place]?.value ?? 0,
            by: "rule",
          }),
        );

        const facts = factsFor(plan, verdicts);
        const asked = Array.from({ length: plan.draws }, (_, draw) => calls.map((call) => ({ call, draw }))).flat();
        const replies = await settleAll(
          asked.map(async ({ call, draw }) => ({ call, draw, found: await this.#ask(call, answer, facts, draw) })),
        );
        for (const { call, draw, found } of replies) {
          if ("failure" in found) return { status: "unscored", response_id, error: found.failure };
          found.findings.forEach((finding, place) => {
            const { on, index } = call.items[place] as Item;
            verdicts.push({ on, index, ...finding, ...(plan.draws > 1 && { draw }) });
          });
        }
        return { status: "scored", response_id, verdicts: verdicts.sort(inReadingOrder) };
      }),
    );
  }

  async #ask(call: JudgeCall, { id, text }: Answer, facts: string, draw: number): Promise<Found> {
    const key = hashOf([call.hash, id, facts, this.firstDraw + draw]);
    let paid = false;
    const found = await (text === undefined
      ? this.source.peek(key)
      : this.source.get(key, async () => {
          paid = true;
          const answered = await ask(this.line, call.inquiry(text, facts));
          return "failure" in answered ? { failure: blame(answered.failure, text) } : { findings: answered.value };
        }));
    if (!paid && "findings" in found) this.usage.reused_calls += 1;
    return this.#noted(found);
  }

  /** Rules cost nothing to check again. They are stored only so that rescoring, which has no text, can use them. */
  #ruleChecker({ ruled }: Plan): (answer: Answer) => Promise<Found> {
    const rules = ruled.flatMap(({ rule }) => rule ?? []);
    if (rules.length === 0) return async () => ({ findings: [] });
    const checks = rules.map(ruleCheck);
    const rulesHash = hashOf(rules);
    return async ({ id, text }) => {
      const key = hashOf([rulesHash, id]);
      if (text === undefined) return this.source.peek(key);
      const findings = checks.map((check) => ({ value: Number(check(text)) }));
      return this.#noted(await this.source.keep(key, findings));
    };
  }

  #noted(found: Found): Found {
    this.storageFailed ||= "unstored" in found;
    return found;
  }
}

/** A response that plants verdicts, and so leaves the judge's reply ambiguous, must not earn its siblings' mean by it. */
function blame(failure: Failure, answer: string): Failure {
  if (failure.code !== "reply_unreadable" || !mimicsVerdicts(answer)) return failure;
  return {
    code: "response_mimics_verdict",
    message: "The response has text shaped like verdicts, and the judge's own could not be told from it.",
  };
}

function inReadingOrder(a: Verdict, b: Verdict): number {
  return (a.draw ?? -1) - (b.draw ?? -1) || a.on.localeCompare(b.on) || a.index - b.index;
}
