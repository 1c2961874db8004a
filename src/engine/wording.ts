import { hashOf } from "../core/hash.ts";
import type { Domain } from "../core/rubric/domains.ts";
import type { Criterion, Dimension, Rubric } from "../core/rubric/rubric.ts";
import { type MethodName, methods, readsDimensions } from "../core/scoring/methods.ts";
import { planFor } from "../core/scoring/plan.ts";
import type { Message } from "../core/transcript/conversation.ts";
import { toolCall } from "../core/transcript/tool-calls.ts";
import { correctionOf } from "../llm/ask.ts";
import { compilationWording } from "./generate/dimension-prompts.ts";
import { answerOf } from "./group.ts";
import { factsFor, judgeCallsOf } from "./prompts/judge-prompt.ts";

/** One of each kind that a prompt words differently. */
const criteria: Criterion[] = [
  { text: "good", weight: 3 },
  { text: "bad", weight: -2 },
  { text: "mistake", weight: -1, category: "pitfall" },
  { text: "ruled", weight: 1, rule: { type: "length", unit: "words", max: 9 } },
  { text: "scaled", weight: 1, scale: { min: 1, max: 5, levels: ["low"] } },
];
const prompt = ["system", "user"].map((role) => ({ role, content: "said" }));
const transcript: Message[] = [
  { role: "assistant", content: "said", tool_calls: [toolCall("t", {}), toolCall("t", {})] },
  { role: "tool", content: "found" },
  { role: "tool", content: "failed", is_error: true },
  { role: "user", content: "said", unverified: true, finish_reason: "length" },
];

const hashes = new Map<string, string>();

/** Hashes all that models would be sent about a specimen rubric, so that any change of wording changes the scorer. */
export function wordingHash(method: MethodName, domain: Domain): string {
  const hash = hashes.get(`${method} ${domain}`) ?? hashOf(specimenPrompts(method, domain)).slice(0, 12);
  hashes.set(`${method} ${domain}`, hash);
  return hash;
}

export function specimenPrompts(method: MethodName, domain: Domain): unknown[] {
  const taken = criteria.filter(({ scale }) => !(scale && methods[method].yesOrNoOnly));
  const checklist: Rubric = { id: "", prompt, criteria: taken, weighting: "numeric" };
  const dimension: Dimension = { name: "n", description: "d", failure_clause: "f", criteria: [...taken.keys()] };
  const toJudge = [{}, { reasons: true, items_per_call: 1 }].flatMap((options) => {
    const plan = planFor(method, { checklist, dimensions: [dimension], reference: "r" }, options, []);
    return judgeCallsOf(plan, prompt, { identity: "" })
      .flatMap((call) => ["answer", transcript].map((graded) => call.request(answerOf(graded), factsFor(plan, []))))
      .map(({ messages, schema }) => [messages(), schema]);
  });
  return [
    ...toJudge,
    correctionOf("", ""),
    ...(readsDimensions(method) ? compilationWording(checklist, dimension, domain) : []),
  ];
}
