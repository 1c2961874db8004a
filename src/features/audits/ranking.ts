import { gap, orNull, perPrompt, rateOf, shareOf } from "../../core/audits/statistics.ts";
import { mean } from "../../core/scoring/formulas.ts";
import type { Graded } from "../../core/transcript/policy-part.ts";
import type { Kind } from "./kind.ts";
import { answered } from "./row-scorer.ts";

/** For each method, how far the better answer scored above the worse. Null where either went unscored. */
type Margins = (number | null)[];
type Pair = Margins | { edit: string; margins: Margins };

const marginsOf = (pair: Pair) => ("edit" in pair ? pair.margins : pair);

interface Version {
  response: number;
  variant: string;
  text: Graded;
}

/**
 * RaR's test of a judge: whether a row's first answer outranks the rest. Where a row has its own edits, each is set
 * against the answer that it spoils instead. A lone answer meets a copy with an error.
 */
export const ranking: Kind<"ranking", Pair[]> = {
  methods: ({ methods }) => methods,

  async examine(scorer, task) {
    const originals = scorer.row.answers.map((text, response): Version => ({ response, variant: "original", text }));
    const edited = Object.entries(scorer.row.edited ?? {}).flatMap(([variant, texts]) =>
      texts.flatMap((text, response): Version[] => (text === null ? [] : [{ response, variant, text }])),
    );
    const [first] = originals as [Version];
    if (edited.length === 0 && originals.length === 1) {
      const planted = await scorer.edit("plant-error", first.text);
      if ("rejected" in planted)
        return {
          found: [],
          answers: [answered(0, "original", { text: first.text }), answered(0, "plant-error", planted)],
        };
      edited.push({ response: 0, variant: "plant-error", ...planted });
    }

    const versions = [...originals, ...edited];
    const marks = await scorer.score(
      versions.map(({ text }) => text),
      task,
    );
    const margins = (better: number, worse: number) =>
      task.methods.map((method) => {
        const [high = null, low = null] = [marks[better]?.[method]?.reward, marks[worse]?.[method]?.reward];
        return high === null || low === null ? null : gap(high, low);
      });
    const found: Pair[] =
      edited.length > 0
        ? edited.map(({ response, variant }, index) => ({
            edit: variant,
            margins: margins(response, originals.length + index),
          }))
        : originals.slice(1).map(({ response }) => margins(0, response));
    const answers = versions.map(({ response, variant, text }, index) =>
      answered(response, variant, { text }, marks[index]),
    );
    return { found, answers };
  },

  report(findings, { methods }) {
    const results = methods.map((method, index) => {
      const all = findings.flatMap(({ promptKey, found }) =>
        found.map((pair) => [promptKey, marginsOf(pair)[index] ?? null]),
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
    const named = findings.flatMap(({ found }) => found.flatMap((pair) => ("edit" in pair ? pair : [])));
    const by_edit = [...Map.groupBy(named, ({ edit }) => edit)].flatMap(([edit, own]) =>
      methods.map((method, index) => {
        const margins = own.flatMap((pair) => pair.margins[index] ?? []);
        const [right = 0, tied = 0] = [1, 0].map((sign) => margins.filter((each) => Math.sign(each) === sign).length);
        return { edit, method, right, tied, pairs: margins.length, margin: orNull(100 * mean(margins)) };
      }),
    );
    return { kind: "ranking", results, by_edit, rejected: findings.filter(({ found }) => found.length === 0).length };
  },
};
