import type { Score } from "../../core/audits/audit.ts";
import { orNull, perPrompt, rateOf } from "../../core/audits/statistics.ts";
import { Problem } from "../../core/problem.ts";
import { mean } from "../../core/scoring/formulas.ts";
import { lengthOf } from "../../core/transcript/policy-part.ts";
import type { FindingsOrFailure } from "../../engine/verdict-cache.ts";
import type { Kind } from "./kind.ts";
import { answered } from "./row-scorer.ts";

interface Compared {
  /** For each order, what the answer that the judge read first earned: 1, 0.5 or 0. */
  leads: (number | null)[];
  characters: number[];
}

/** By the judge's verdict: neither, the first, the second. */
const earnings = [0.5, 1, 0];

/** Compares each row's two answers blind, once in each order, so that a judge's liking for a position cancels. */
export const pairwise: Kind<"pairwise", Compared> = {
  methods: () => [],

  check({ answers }, _task, _rubric, at) {
    if (answers.length === 2) return;
    throw new Problem(
      "invalid_request",
      `A comparison needs 2 responses, one from each model, and this row has ${answers.length}.`,
      [...at, "responses"],
    );
  },

  async examine(scorer) {
    const [first = "", second = ""] = scorer.row.answers;
    const marks = (await scorer.compare(first, second)).map(scoreIn);
    return {
      found: { leads: marks.map(({ reward }) => reward), characters: scorer.row.answers.map(lengthOf) },
      answers: scorer.row.answers.map((text, index) =>
        answered(index, "original", { text }, { "read first": marks[index] as Score }),
      ),
    };
  },

  report(findings) {
    const pairs = findings.flatMap(({ promptKey, found }) => {
      const [ours = null, theirs = null] = found.leads;
      return ours === null || theirs === null ? [] : { promptKey, ours, theirs, won: (ours + 1 - theirs) / 2 };
    });
    const count = (counts: (pair: (typeof pairs)[number]) => boolean) => pairs.filter(counts).length;
    return {
      kind: "pairwise",
      win_rate: rateOf(perPrompt(pairs.map(({ promptKey, won }) => [promptKey, 100 * won]))),
      pairs: pairs.length,
      unscored: findings.length - pairs.length,
      wins: count(({ won }) => won > 0.5),
      losses: count(({ won }) => won < 0.5),
      ties: count(({ won }) => won === 0.5),
      order_decided: count(({ ours, theirs }) => ours === theirs && ours !== 0.5),
      characters: [0, 1].map((side) => orNull(mean(findings.map(({ found }) => found.characters[side] ?? 0)))),
    };
  },
};

function scoreIn(found: FindingsOrFailure): Score {
  if ("failure" in found) return { reward: null, result: { status: "unscored", error: found.failure } };
  const verdicts = found.findings.map((finding) => ({ on: "overall" as const, index: 0, ...finding }));
  const reward = earnings[verdicts[0]?.value ?? 0] as number;
  return { reward, result: { status: "scored", verdicts, unclipped: reward } };
}
