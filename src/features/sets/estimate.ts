import type { Dimension } from "../../core/rubric/rubric.ts";
import { type Compilation, isDescribed, type Rubric } from "../../core/rubric/rubric.ts";
import { mean } from "../../core/scoring/formulas.ts";
import { planFor } from "../../core/scoring/plan.ts";
import { draftInstructions, showRubric } from "../../engine/generate/dimension-prompts.ts";
import { judgeCallsOf } from "../../engine/prompts/judge-prompt.ts";
import { hasPassages } from "../../engine/prompts/verdict-reply.ts";
import { byteLength } from "../../llm/exchange.ts";
import { costOf, estimateTokens, isPriced, type Prices } from "../../llm/spend.ts";

export interface Training {
  steps: number;
  groupsPerStep: number;
  groupSize: number;
  responseTokens: number;
}

export interface Sampled {
  rubric: Rubric;
  compilation?: Compilation;
}

export interface Estimate {
  calls: number;
  input_tokens: number;
  output_tokens: number;
  /** Null where no prices are given. No discount for prefix caches is assumed. */
  cost: number | null;
}

type Estimated = "guarded" | "explicit" | "protocol";
type PerUse = [calls: number, input: number, output: number];

/** A key, a value and their punctuation. */
const tokensPerVerdict = 4;

/** What a training run would spend, from the real judge prompts of a sample of the rubrics. */
export function estimateRun(
  sample: Sampled[],
  uncompiled: number,
  { steps, groupsPerStep, groupSize, responseTokens }: Training,
  prices: Prices,
): Record<Estimated | "compiling", Estimate> {
  const total = (uses: PerUse[], count: number): Estimate => {
    const [calls = 0, input = 0, output = 0] = [0, 1, 2].map(
      (part) => Math.round(count * mean(uses.map((use) => use[part] ?? 0))) || 0,
    );
    const cost = isPriced(prices) ? costOf(prices, { input, cachedInput: 0, output }) : null;
    return { calls, input_tokens: input, output_tokens: output, cost };
  };
  const responses = steps * groupsPerStep * groupSize;
  const judging = (method: Estimated) =>
    total(
      sample.map((each) => perResponse(method, each, responseTokens)),
      responses,
    );
  return {
    guarded: judging("guarded"),
    explicit: judging("explicit"),
    protocol: judging("protocol"),
    compiling: total(sample.map(perCompilation), Math.min(uncompiled, steps * groupsPerStep)),
  };
}

function perResponse(method: Estimated, { rubric, compilation }: Sampled, responseTokens: number): PerUse {
  const dimensions = isDescribed(compilation) ? compilation?.dimensions : standIns(rubric);
  // A veto changes no prompt, and not every method takes one.
  const checklist = { ...rubric, criteria: rubric.criteria.map(({ veto: _, ...criterion }) => criterion) };
  const [call] = judgeCallsOf(planFor(method, { checklist, dimensions }, {}, []), rubric.prompt, { identity: "" });
  if (!call) return [0, 0, 0];
  const input = estimateTokens(byteLength(call.request({ text: "" }, "").messages())) + responseTokens;
  // A charge with its passages is as long as three verdicts.
  return [1, input, tokensPerVerdict * (call.items.length + 2 * call.items.filter(hasPassages).length)];
}

/** Descriptions still to be written are taken to be as long as their criteria, in four dimensions. */
function standIns({ criteria }: Rubric): Dimension[] {
  const quarters = [0, 1, 2, 3].map((quarter) => [...criteria.keys()].filter((index) => index % 4 === quarter));
  return quarters
    .filter(({ length }) => length > 0)
    .map((members) => ({
      name: "",
      description: members.map((index) => criteria[index]?.text).join(" "),
      failure_clause: "",
      criteria: members,
    }));
}

function perCompilation({ rubric }: Sampled): PerUse {
  const [conversation = "", checklist = ""] = showRubric(rubric);
  const tokens = (text: string) => estimateTokens(Buffer.byteLength(text));
  return [1, tokens(draftInstructions(rubric, "general") + conversation + checklist), tokens(checklist)];
}
