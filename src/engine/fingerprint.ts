import { hashOf, withSortedKeys } from "../core/hash.ts";
import type { RewardSettings } from "../core/rewards/request.ts";
import { ruleRevisions } from "../core/rules/rules.ts";
import type { Scorer } from "../core/runs/run.ts";
import { chargeNames, charges } from "../core/scoring/charges.ts";
import { methods, readsDimensions } from "../core/scoring/methods.ts";
import { optionsFor } from "../core/scoring/plan.ts";
import type { Model } from "../llm/models.ts";
import { temperatureOf, templateHash } from "./prompts/judge-prompt.ts";
import { wordingHash } from "./wording.ts";

const defaultCharges = Object.fromEntries(chargeNames.map((name) => [name, charges[name].weight]));

/** Fingerprints all that decides a reward. Defaults are filled in first, so that spelling one out changes nothing. */
export function scorerOf(given: RewardSettings, judge: Model, generator: Model): Scorer {
  const options = optionsFor(given.method, given);
  const draws = options.draws ?? methods[given.method].draws ?? 1;
  const settings = withSortedKeys({
    ...options,
    method: given.method,
    draws,
    temperature: temperatureOf(options, draws),
    reasons: options.reasons || undefined,
    failure_clauses: options.failure_clauses === false ? false : undefined,
    category_labels: options.category_labels === false ? false : undefined,
    categories: options.categories && [...new Set(options.categories)].sort(),
    category_weights: options.category_weights && withSortedKeys(options.category_weights),
    tag_weights: options.tag_weights && withSortedKeys(options.tag_weights),
    component_weights:
      given.method === "guarded"
        ? { criteria: 1, dimensions: 1, ...defaultCharges, ...options.component_weights }
        : undefined,
    clip: options.clip === false ? false : undefined,
    advantage: given.advantage,
    domain: readsDimensions(given.method) || given.domain === "agent" ? given.domain : undefined,
    thinking: given.thinking ?? "auto",
    judge: labelOf(judge),
    generator: readsDimensions(given.method) ? labelOf(generator) : undefined,
    wording: wordingHash(given.method, given.domain),
    rules: ruleRevisions,
    template: templateHash.slice(0, 12),
  });
  return { id: `sc_${hashOf(settings)}`, settings };
}

function labelOf({ model, identity }: Model): string {
  return `${model} (${identity.slice(0, 12)})`;
}
