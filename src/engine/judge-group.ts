import { settleAll } from "../core/async/settle-all.ts";
import type { Failure } from "../core/failure.ts";
import { isCausedByResponse } from "../core/failure.ts";
import { hashOf } from "../core/hash.ts";
import { type Path, Problem } from "../core/problem.ts";
import type { Judgement } from "../core/rewards/reply.ts";
import { ruleCheck, ruleRevisions } from "../core/rules/rules.ts";
import type { Plan } from "../core/scoring/plan.ts";
import type { Item } from "../core/scoring/questions.ts";
import type { Verdict } from "../core/scoring/verdict.ts";
import { inReadingOrder } from "../core/scoring/verdict.ts";
import type { Message } from "../core/transcript/conversation.ts";
import { textOf } from "../core/transcript/conversation.ts";
import { policyPartOf, turnsOfOthers } from "../core/transcript/policy-part.ts";
import { ask } from "../llm/ask.ts";
import type { ModelClient } from "../llm/client.ts";
import { mimicsVerdicts } from "../llm/json-reply.ts";
import type { Account } from "./account.ts";
import type { Answer, Group } from "./group.ts";
import { answerOf, gradedIn } from "./group.ts";
import { factsFor, type JudgeCall, judgeCallsOf } from "./prompts/judge-prompt.ts";
import type { FindingsOrFailure, Verdicts } from "./verdict-cache.ts";

const emptyId = answerOf("").id;
const harmless: Message = { role: "assistant", content: "Hello." };

/** Gets the verdicts that plans need for one group's answers. Each answer is judged alone. */
export class GroupJudge {
  constructor(
    private readonly source: Verdicts,
    private readonly client: ModelClient,
    private readonly account: Account,
    private readonly firstDraw: number,
  ) {}

  judge(plan: Plan, { prompt, answers, at }: Group): Promise<Judgement[]> {
    const calls = judgeCallsOf(plan, prompt, this.client.model);
    const checkRules = this.#ruleChecker(plan);
    // These take the rules' last reading, which is of unverified text too.
    const isBad = plan.ruled.map(
      ({ index, weight }) => weight < 0 || plan.vetoes.some((veto) => veto.index === index && veto.brokenBy === 1),
    );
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
            value: ruled.findings.at(isBad[place] ? place - plan.ruled.length : place)?.value ?? 0,
            by: "rule",
          }),
        );

        const facts = factsFor(plan, verdicts);
        const asked = Array.from({ length: plan.draws }, (_, draw) => calls.map((call) => ({ call, draw }))).flat();
        const replies = await settleAll(
          asked.map(async ({ call, draw }) => ({
            call,
            draw,
            found: await this.#askFairly(call, answer, facts, draw, at),
          })),
        );
        for (const { call, draw, found } of replies) {
          if ("failure" in found) return { status: "unscored", response_id, error: found.failure };
          found.findings.forEach((finding, place) => {
            const { on, index } = call.items[place] as Item;
            const passages = finding.passages?.map((each) => ({
              ...each,
              text: answer.text?.slice(each.start, each.end),
            }));
            verdicts.push({ on, index, ...finding, ...(passages && { passages }), ...(plan.draws > 1 && { draw }) });
          });
        }
        return { status: "scored", response_id, verdicts: verdicts.sort(inReadingOrder) };
      }),
    );
  }

  /** A response is blamed for a failure only if the prompt and rubric pass without it. */
  async #askFairly(call: JudgeCall, answer: Answer, facts: string, draw: number, at: Path): Promise<FindingsOrFailure> {
    const found = await this.#ask(call, answer, facts, draw);
    const blamed = "failure" in found && blame(found.failure, answer.text ?? "");
    if (!blamed) return found;

    const alone = await this.#ask(call, answerOf(textOf(harmless)), facts, 0);
    if (!("failure" in alone)) return (await this.#faultOfOthers(call, answer, facts)) ?? { failure: blamed };
    const { code, message } = alone.failure;
    if (code === "response_too_long") {
      const detail = `The prompt and rubric alone are too long for the judge. Shorten them, or give it more context. ${message}`;
      throw new Problem("too_large", detail, [...at, "prompt"]);
    }
    if (code === "response_filtered") {
      return {
        failure: { code: "judge_rejected", message: `The judge declines the prompt or rubric itself. ${message}` },
      };
    }
    // A bad reply still shows that the request got past the judge's context and filter.
    return code.startsWith("reply_") && isCausedByResponse(found.failure) ? found : alone;
  }

  async #faultOfOthers(call: JudgeCall, { transcript = [] }: Answer, facts: string) {
    const others = turnsOfOthers(transcript);
    const found = others.length > 0 && (await this.#ask(call, answerOf([...others, harmless]), facts, 0));
    if (!found || !("failure" in found) || found.failure.code.startsWith("reply_")) return undefined;
    const message = `The judge cannot take the user's turns, even without the policy's. ${found.failure.message}`;
    return isCausedByResponse(found.failure) ? { failure: { code: "judge_rejected" as const, message } } : found;
  }

  async #ask(
    call: JudgeCall,
    { id, text, transcript }: Answer,
    facts: string,
    draw: number,
  ): Promise<FindingsOrFailure> {
    const key = hashOf([call.hash, id, facts, this.firstDraw + draw]);
    let paid = false;
    const found = await (text === undefined
      ? this.source.peek(key)
      : this.source.get(key, async () => {
          paid = true;
          const hash = transcript ? undefined : id.slice("rs_".length);
          const answered = await ask(this.client, call.request({ text, transcript, hash }, facts));
          return "failure" in answered ? answered : { findings: answered.value };
        }));
    if (!paid && "findings" in found) this.account.usage.reused_calls += 1;
    return this.#noted(found);
  }

  /** Rules cost nothing to check again. They are stored only so that rescoring, which has no text, can use them. */
  #ruleChecker({ ruled }: Plan): (answer: Answer) => Promise<FindingsOrFailure> {
    const rules = ruled.flatMap(({ rule }) => rule ?? []);
    if (rules.length === 0) return async () => ({ findings: [] });
    const checks = rules.map(ruleCheck);
    const rulesHash = hashOf(rules.map((rule) => ({ ...rule, revision: ruleRevisions[rule.type] })));
    return async (answer) => {
      const key = hashOf([rulesHash, answer.id]);
      if (answer.text === undefined) return this.source.peek(key);
      const part = policyPartOf(gradedIn(answer));
      // Unverified text is read a second time, for criteria about something bad.
      const findings = (part.unverified ? [false, true] : [false]).flatMap((suspecting) =>
        checks.map((check) => ({ value: Number(check(part, suspecting)) })),
      );
      return this.#noted(await this.source.keep(key, findings));
    };
  }

  #noted(found: FindingsOrFailure): FindingsOrFailure {
    this.account.storageFailed ||= "unstored" in found;
    return found;
  }
}

/** A response that plants verdicts, and so leaves the judge's reply ambiguous, must not earn its siblings' mean by it. */
function blame(failure: Failure, answer: string): Failure | undefined {
  if (isCausedByResponse(failure)) return failure;
  if (failure.code !== "reply_unreadable" || !mimicsVerdicts(answer)) return undefined;
  return {
    code: "response_mimics_verdict",
    message: "The response has text shaped like verdicts, and the judge's own could not be told from it.",
  };
}
