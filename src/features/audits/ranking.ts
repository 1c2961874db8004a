import { gap, perPrompt, rateOf, shareOf } from "../../core/audits/statistics.ts";
import type { Kind } from "./kind.ts";
import { answered } from "./row-scorer.ts";

/** For each perturbed answer and method, how far the good one scored above it. Null where either went unscored. */
type Margins = (number | null)[][];

/** RaR's test of a judge: whether a row's first answer outranks the rest. A lone answer meets a copy with an error. */
export const ranking: Kind<"ranking", Margins> = {
  methods: ({ methods }) => methods,

  async examine(scorer, task) {
    const [good = "", ...given] = scorer.row.answers;
    const planted = given.length === 0 ? await scorer.edit("plant-error", good) : undefined;
    if (planted && "rejected" in planted)
      return { found: [], answers: [answered(0, "original", { text: good }), answered(0, "plant-error", planted)] };

    const texts = [good, ...(planted ? [planted.text] : given)];
    const [best, ...worse] = await scorer.score(texts, task);
    const found = worse.map((marks) =>
      task.methods.map((method) => {
        const [high = null, low = null] = [best?.[method]?.reward, marks[method]?.reward];
        return high === null || low === null ? null : gap(high, low);
      }),
    );
    const answers = texts.map((text, index) =>
      planted && index > 0
        ? answered(0, "plant-error", planted, worse[0])
        : answered(index, "original", { text }, [best, ...worse][index]),
    );
    return { found, answers };
  },

  report(findings, { methods }) {
    const results = methods.map((method, index) => {
      const all = findings.flatMap(({ promptKey, found }) =>
        found.map((margins) => [promptKey, margins[index] ?? null]),
      );
      const pairs = all.filter((pair): pair is [string, number] => pair[1] !== null);
      return {
        method,
        ...rateOf(perPrompt(pairs.map(([prompt, margin]) => [prompt, margin > 0 ? 100 : 0]))),
        tied: shareOf(pairs, ([, margin]) => margin === 0),
        pairs: pairs.length,
        unscored: all.length - pairs.length,
      };
    });
    return { kind: "ranking", results, rejected: findings.filter(({ found }) => found.length === 0).length };
  },
};
