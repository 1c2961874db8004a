import { problemResponse } from "../../src/api/errors.ts";
import { createScorer, Problem } from "../../src/engine/index.ts";
import { fresh, quarters } from "./scoring.ts";
import { models } from "./settings.ts";

export * from "./scoring.ts";

/** Has the same judges as the service's tests. */
export const scorer = createScorer(models);

/** Scores one group in Node, under `explicit` unless told otherwise. `body` is what the service would answer. */
export async function score(group, options = {}) {
  const groups = [{ prompt: fresh(), rubric: quarters, ...group }];
  const body = await scorer.rewards({ method: "explicit", ...options, groups }).catch((error) => {
    if (!(error instanceof Problem)) throw error;
    return problemResponse(error).json();
  });
  return { body, text: JSON.stringify(body), ...body.groups?.[0] };
}
