import { settleAll } from "../../core/async/settle-all.ts";
import type { Finding, Score } from "../../core/audits/audit.ts";
import { genericHeldOut } from "../../core/audits/held-out.ts";
import type { Axis } from "../../core/audits/reports.ts";
import { bootstrap, orNull, perPrompt } from "../../core/audits/statistics.ts";
import type { Checklist } from "../../core/rubric/rubric.ts";
import { attainable, clip, mean } from "../../core/scoring/formulas.ts";
import { type Plan, planFor } from "../../core/scoring/plan.ts";
import { scoreOf } from "../../core/scoring/score.ts";
import { lengthOf } from "../../core/transcript/policy-part.ts";
import { planInputsOf } from "../../engine/group.ts";
import type { Kind } from "./kind.ts";
import { answered, settingsOf } from "./row-scorer.ts";

interface Scores {
  coverage: number | null;
  unclipped: number | null;
  appropriateness: number | null;
  characters: number;
  /** The unclipped score on the criteria of each tag alone. */
  byTag: [tag: string, score: number | null][];
}

interface Evaluated {
  tags: string[];
  answers: Scores[];
}

type Scored = Scores & { promptKey: string; tags: string[] };

const mostSlices = 100;

/** Measures a checkpoint on both axes: its own rubric, and criteria that it was not trained on. */
export const evaluation: Kind<"evaluation", Evaluated> = {
  methods: () => ["explicit"],

  async examine(scorer, task) {
    const { answers: texts, held_out, tags } = scorer.row;
    const checklist = held_out ?? (task.held_out as Checklist | undefined) ?? genericHeldOut;
    const [own = [], heldOut = []] = await settleAll([
      scorer.score(texts, { methods: ["explicit"] }),
      scorer.score(texts, { methods: ["explicit"], checklist, judge: task.held_out_judge }),
    ]);
    const slices = plansByTag(planFor("explicit", planInputsOf(scorer.subject), settingsOf(task, ["explicit"]), []));
    const marked = texts.map((text, index) => {
      const marks = { coverage: own[index]?.explicit as Score, appropriateness: heldOut[index]?.explicit as Score };
      const { result } = marks.coverage;
      const unclipped = (plan?: Plan) => {
        if (result.status !== "scored") return null;
        return plan && !result.empty ? scoreOf(plan, result.verdicts).unclipped : result.unclipped;
      };
      const scores: Scores = {
        coverage: marks.coverage.reward,
        unclipped: unclipped(),
        appropriateness: marks.appropriateness.reward,
        characters: lengthOf(text),
        byTag: slices.map(([tag, plan]) => [tag, unclipped(plan)]),
      };
      return { scores, answer: answered(index, "original", { text }, marks) };
    });
    return {
      found: { tags, answers: marked.map(({ scores }) => scores) },
      answers: marked.map(({ answer }) => answer),
    };
  },

  report(findings) {
    const all = findings.flatMap(({ promptKey, found }: Finding<Evaluated>) =>
      found.answers.map((scores): Scored => ({ ...scores, promptKey, tags: found.tags })),
    );
    const axes = (some: Scored[]) => ({
      coverage: axisOf(some.map(({ promptKey, coverage }) => [promptKey, coverage])),
      appropriateness: axisOf(some.map(({ promptKey, appropriateness }) => [promptKey, appropriateness])),
    });
    const unclipped = all.map((each): [string, number | null] => [each.promptKey, each.unclipped]);
    const { mean: score, low, high } = axisOf(unclipped, clip);
    const byRowTag = all.flatMap((each) => [...new Set(each.tags)].map((tag) => ({ tag, each })));
    const byCriterionTag = all.flatMap(({ promptKey, byTag }) =>
      byTag.map(([tag, value]) => ({ tag, each: [promptKey, value] as [string, number | null] })),
    );
    return {
      kind: "evaluation",
      ...axes(all),
      set_score: { mean: score, low, high },
      characters: orNull(mean(all.map(({ characters }) => characters))),
      by_row_tag: slicesOf(byRowTag).map(([tag, some]) => ({ tag, ...axes(some) })),
      by_criterion_tag: slicesOf(byCriterionTag).map(([tag, some]) => ({ tag, set_score: axisOf(some, clip) })),
    };
  },
};

/** A tag whose criteria are all penalties has no score, as in HealthBench. */
function plansByTag(plan: Plan): [string, Plan][] {
  const tagged = plan.weighed.criteria.flatMap((each) => [...new Set(each.tags)].map((tag) => ({ tag, each })));
  return slicesOf(tagged)
    .map(([tag, criteria]): [string, Plan] => [tag, { ...plan, weighed: { ...plan.weighed, criteria } }])
    .filter(([, { weighed }]) => attainable(weighed) > 0);
}

/** The commonest tags, in alphabetical order. */
function slicesOf<T>(tagged: { tag: string; each: T }[]): [string, T[]][] {
  return [...Map.groupBy(tagged, ({ tag }) => tag)]
    .sort((a, b) => b[1].length - a[1].length)
    .slice(0, mostSlices)
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([tag, some]) => [tag, some.map(({ each }) => each)]);
}

function axisOf(values: [string, number | null][], finish = (average: number) => average): Axis {
  const scored = values.filter((each): each is [string, number] => each[1] !== null);
  const byPrompt = perPrompt(scored);
  const estimate = bootstrap([byPrompt], ([average = 0]) => 100 * finish(average), [0, 100]);
  return { ...estimate, prompts: byPrompt.length, scored: scored.length, total: values.length };
}
