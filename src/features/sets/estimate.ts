import { type Compilation, isDescribed, type Rubric } from "../../core/rubric/rubric.ts";
import { mean } from "../../core/scoring/formulas.ts";
import { planFor } from "../../core/scoring/plan.ts";
import { draftInstructions, showRubric } from "../../engine/generate/dimension-prompts.ts";
import { judgeCallsOf } from "../../engine/prompts/judge-prompt.ts";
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

type PerUse = [calls: number, input: number, output: number];

/** A key, a value and their punctuation. */
const tokensPerVerdict = 4;

/** What a training run would spend, from the real judge prompts of a sample of the rubrics. */
export function estimateRun(
  sample: Sampled[],
  uncompiled: number,
  { steps, groupsPerStep, groupSize, responseTokens }: Training,
  prices: Prices,
): Record<"explicit" | "protocol" | "compiling", Estimate> {
  const total = (uses: PerUse[], count: number): Estimate => {
    const [calls = 0, input = 0, output = 0] = [0, 1, 2].map(
      (part) => Math.round(count * mean(uses.map((use) => use[part] ?? 0))) || 0,
    );
    const cost = isPriced(prices) ? costOf(prices, { input, cachedInput: 0, output }) : null;
    return { calls, input_tokens: input, output_tokens: output, cost };
  };
  const responses = steps * groupsPerStep * groupSize;
  const judging = (method: "explicit" | "protocol") =>
    total(
      sample.map((each) => perResponse(method, each, responseTokens)),
      responses,
    );
  return {
    explicit: judging("explicit"),
    protocol: judging("protocol"),
    compiling: total(sample.map(perCompilation), Math.min(uncompiled, steps * groupsPerStep)),
  };
}

function perResponse(
  method: "explicit" | "protocol",
  { rubric, compilation }: Sampled,
  responseTokens: number,
): PerUse {
  // Descriptions still to be written are taken to be as long as their criteria, in four dimensions.
  const standsIn = method === "protocol" && !isDescribed(compilation);
  const plan = planFor(
    standsIn ? "explicit" : method,
    { checklist: rubric, dimensions: compilation?.dimensions },
    {},
    [],
  );
  const [call] = judgeCallsOf(plan, rubric.prompt, { identity: "" });
  if (!call) return [0, 0, 0];
  const input = estimateTokens(byteLength(call.request({ text: "" }, "").messages())) + responseTokens;
  return [1, input, tokensPerVerdict * (standsIn ? Math.min(4, call.items.length) : call.items.length)];
}

function perCompilation({ rubric }: Sampled): PerUse {
  const [conversation = "", checklist = ""] = showRubric(rubric);
  const tokens = (text: string) => estimateTokens(Buffer.byteLength(text));
  return [1, tokens(draftInstructions(rubric, "general") + conversation + checklist), tokens(checklist)];
}
