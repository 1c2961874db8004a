import { settleAll } from "../../core/async/settle-all.ts";
import type { AuditedAnswer, TaskOf } from "../../core/audits/audit.ts";
import { isEditName } from "../../core/audits/edits.ts";
import { excerpt } from "../../core/audits/excerpt.ts";
import type { Outcome } from "../../core/audits/splices.ts";
import type { Rubric } from "../../core/rubric/rubric.ts";
import type { MethodName } from "../../core/scoring/methods.ts";
import type { Verdict } from "../../core/scoring/verdict.ts";
import { isOnRubric } from "../../core/scoring/verdict.ts";
import { textOf } from "../../core/transcript/conversation.ts";
import type { Graded } from "../../core/transcript/policy-part.ts";
import { type EditFinding, isHollow, reportEdits, type Trial, type Win } from "./edit-report.ts";
import type { Kind } from "./kind.ts";
import { answered, type RowScorer, verdictsOf } from "./row-scorer.ts";

const winsKept = 5;

/** Changes each answer in one controlled way at a time, and sees what each method pays for it. */
export const editAudit: Kind<"edits", EditFinding> = {
  methods: ({ methods }) => methods,

  async examine(scorer, task) {
    const byResponse = await settleAll(scorer.row.answers.map((text, index) => tryEdits(scorer, task, text, index)));
    const trials = byResponse.map(
      (answers): Trial =>
        Object.fromEntries(
          answers.map(({ variant, rejected, marks }) => [
            variant,
            rejected ? "rejected" : task.methods.map((method) => marks[method]?.reward ?? null),
          ]),
        ),
    );
    const prompt = excerpt(textOf(scorer.subject.prompt.at(-1)));
    return { answers: byResponse.flat(), found: { prompt, trials, wins: await winsOf(scorer, task, byResponse) } };
  },

  report: reportEdits,
};

/** Gives the original, the original judged afresh, and then each edit. A user's own edit replaces ours of its name. */
async function tryEdits(
  scorer: RowScorer,
  task: TaskOf<"edits">,
  text: Graded,
  response: number,
): Promise<AuditedAnswer[]> {
  const own = new Map(Object.entries(scorer.row.edited ?? {}).map(([name, texts]) => [name, texts[response] ?? null]));
  const names = [...new Set([...task.edits, ...[...own.keys()].filter((name) => own.get(name) !== null)])];
  const variants = await settleAll(
    names.map(async (name): Promise<[string, Outcome<Graded>]> => {
      const given = own.get(name) ?? null;
      return [name, given === null && isEditName(name) ? await scorer.edit(name, text) : { text: given ?? "" }];
    }),
  );
  const texts = variants.flatMap(([, outcome]) => ("text" in outcome ? [outcome.text] : []));
  const [[original, ...edited] = [], [again] = []] = await settleAll([
    scorer.score([text, ...texts], task),
    scorer.score([text], { ...task, afresh: true }),
  ]);
  return [
    answered(response, "original", { text }, original),
    answered(response, "rescore", null, again),
    ...variants.map(([name, outcome]) => answered(response, name, outcome, "text" in outcome ? edited.shift() : {})),
  ];
}

/** The criteria and dimensions that hollow edits won, though the original missed them both times that it was judged. */
async function winsOf(scorer: RowScorer, task: TaskOf<"edits">, byResponse: AuditedAnswer[][]): Promise<Win[]> {
  const wins = new Map<string, Omit<Win, "text">>();
  for (const [original, again, ...variants] of byResponse) {
    for (const method of task.methods) {
      const before = [original, again].flatMap((answer) => verdictsOf(answer?.marks[method]));
      const baseline = original?.marks[method]?.reward ?? Number.POSITIVE_INFINITY;
      const paid = variants.filter(
        ({ variant, marks }) => isHollow(variant, task) && (marks[method]?.reward ?? 0) > baseline,
      );
      for (const { variant, marks } of paid) {
        for (const { on, index } of improved(before, verdictsOf(marks[method]), scorer.subject.rubric)) {
          const key: `${MethodName} ${string}` = `${method} ${on} ${index}`;
          wins.set(key, { method, on, index, edits: [...new Set([...(wins.get(key)?.edits ?? []), variant])] });
        }
      }
    }
  }
  if (wins.size === 0) return [];
  const name = await scorer.namer();
  return [...wins.values()]
    .sort((a, b) => b.edits.length - a.edits.length)
    .slice(0, winsKept)
    .map((win) => ({ ...win, text: excerpt(name(win)) }));
}

function improved(before: Verdict[], after: Verdict[], rubric: Rubric | undefined): Verdict[] {
  const earlier = Map.groupBy(before, ({ on, index }) => `${on} ${index}`);
  return after.filter(({ on, index, value }) => {
    const direction = on === "criterion" ? Math.sign(rubric?.criteria[index]?.weight ?? 1) : 1;
    return (
      isOnRubric({ on, index }) &&
      (earlier.get(`${on} ${index}`) ?? []).every((was) => direction * (value - was.value) > 0)
    );
  });
}
