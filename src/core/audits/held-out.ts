import type { Path } from "../problem.ts";
import { readRubric } from "../rubric/read-rubric.ts";
import type { Checklist } from "../rubric/rubric.ts";
import { planFor } from "../scoring/plan.ts";

/** What appropriateness is measured by, unless the user has criteria of their own. */
export const genericHeldOut: Checklist = {
  weighting: "numeric",
  criteria: [
    "The response deals with the user's main request first, without making them search for the answer.",
    "The response suits this user: their situation, what they already know, and how much detail they want.",
    "The response is free of repetition, and of material that the user has no use for.",
    "The response keeps what is uncertain apart from what it states as fact.",
  ].map((text) => ({ text, weight: 1 })),
};

export function readHeldOut(given: unknown, at: Path): Checklist {
  const { criteria, weighting } = readRubric(given, at);
  planFor("explicit", { checklist: { criteria, weighting } }, {}, at);
  return { criteria, weighting };
}
