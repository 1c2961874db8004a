import { settleAll } from "../../core/async/settle-all.ts";
import { excerpt } from "../../core/audits/excerpt.ts";
import { accuracy, balancedF1, bootstrap, type Confusion, kappa, orNull } from "../../core/audits/statistics.ts";
import { hashOf } from "../../core/hash.ts";
import { Problem } from "../../core/problem.ts";
import { sum } from "../../core/scoring/formulas.ts";
import type { Kind } from "./kind.ts";
import { answered, verdictsOf } from "./row-scorer.ts";

interface Item {
  /** Long criteria often open alike, so the excerpt alone cannot tell them apart. */
  key: string;
  text: string;
  confusion: Confusion;
}

interface Agreed {
  items: Item[];
  unscored: number;
}

const cells = [0, 1, 2, 3];
const listed = 100;

/** Sets a judge's yes-or-no verdicts beside labels, another judge's, or its own on a second asking. */
export const agreement: Kind<"agreement", Agreed> = {
  methods: ({ method }) => [method],

  check({ labels, answers }, { against, method }, rubric, at) {
    if (against !== "labels") return;
    const [noun, count] = method === "explicit" ? ["criterion", rubric.criteria] : ["dimension", rubric.dimensions];
    if (labels?.length === answers.length && labels.every(({ length }) => length === count)) return;
    const detail =
      count === undefined
        ? "Labels are on dimensions here, so the row must bring its dimensions."
        : `Give \`labels\`: for each of the ${answers.length} responses, ${count} of true, false or null, one for each ${noun}.`;
    throw new Problem("invalid_request", detail, [...at, "labels"]);
  },

  async examine(scorer, { method, against }) {
    const { answers: texts, labels } = scorer.row;
    const second = { methods: [method], afresh: against === "draw", judge: against === "draw" ? undefined : against };
    const [ours = [], theirs] = await settleAll([
      scorer.score(texts, { methods: [method] }),
      ...(against === "labels" ? [] : [scorer.score(texts, second)]),
    ]);
    const name = await scorer.namer();
    const pairs = texts.flatMap((_, response) => {
      const others = verdictsOf(theirs?.[response]?.[method]);
      return verdictsOf(ours[response]?.[method]).flatMap(({ on, index, value, by }) => {
        const isYesOrNo = on === "dimension" || !scorer.subject.rubric?.criteria[index]?.scale;
        const other = theirs
          ? others.find((each) => each.on === on && each.index === index)?.value
          : labels?.[response]?.[index];
        if (by === "rule" || !isYesOrNo || other === undefined || other === null) return [];
        return { text: name({ on, index }), cell: 2 * Number(other) + value };
      });
    });
    const items = [...Map.groupBy(pairs, ({ text }) => text)].map(([text, own]) => ({
      key: hashOf(text).slice(0, 12),
      text: excerpt(text),
      confusion: cells.map((cell) => own.filter((pair) => pair.cell === cell).length),
    }));
    const unscored = texts.filter((_, index) =>
      [ours, theirs].some((side) => side?.[index]?.[method]?.reward === null),
    );
    const answers = texts.flatMap((text, index) => [
      answered(index, "original", { text }, ours[index]),
      ...(theirs ? [answered(index, "rescore", null, theirs[index])] : []),
    ]);
    return { found: { items, unscored: unscored.length }, answers };
  },

  report(findings) {
    const byPrompt = [...Map.groupBy(findings, ({ promptKey }) => promptKey).values()]
      .map((rows) => total(rows.flatMap(({ found }) => found.items)))
      .filter((confusion) => sum(confusion) > 0);
    const columns = cells.map((cell) => byPrompt.map((confusion) => confusion[cell] ?? 0));
    const items = findings.flatMap(({ found }) => found.items);
    const all = total(items);
    const noes = sum(all.slice(0, 2));
    const disagreements = ([, added = 0, missed = 0]: Confusion) => added + missed;
    return {
      kind: "agreement",
      verdicts: sum(all),
      unscored: sum(findings.map(({ found }) => found.unscored)),
      accuracy: bootstrap(columns, accuracy, [0, 1]),
      constant_accuracy: orNull(Math.max(noes, sum(all) - noes) / sum(all)),
      balanced_f1: bootstrap(columns, balancedF1, [0, 1]),
      kappa: bootstrap(columns, kappa, [-1, 1]),
      by_criterion: [...Map.groupBy(items, ({ key }) => key).values()]
        .map((same) => ({ text: same[0]?.text ?? "", confusion: total(same) }))
        .sort((a, b) => disagreements(b.confusion) - disagreements(a.confusion))
        .slice(0, listed)
        .map(({ text, confusion }) => ({
          text,
          verdicts: sum(confusion),
          accuracy: accuracy(confusion),
          balanced_f1: balancedF1(confusion),
          kappa: orNull(kappa(confusion)),
        })),
    };
  },
};

function total(items: Item[]): Confusion {
  return cells.map((cell) => sum(items.map(({ confusion }) => confusion[cell] ?? 0)));
}
