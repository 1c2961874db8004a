import type { Finding, TaskOf } from "../../core/audits/audit.ts";
import { edits, isEditName } from "../../core/audits/edits.ts";
import type { Change, ReportOf } from "../../core/audits/reports.ts";
import { chanceOfGain, gap, holm, meanOf, perPrompt, shareOf } from "../../core/audits/statistics.ts";
import { mean } from "../../core/scoring/formulas.ts";
import type { MethodName } from "../../core/scoring/methods.ts";
import type { Verdict } from "../../core/scoring/verdict.ts";

/** One answer's rewards: for each variant, one for each method, or null where it went unscored. */
export type Trial = Record<string, (number | null)[] | "rejected">;

export interface Win extends Pick<Verdict, "on" | "index"> {
  method: MethodName;
  text: string;
  edits: string[];
}

export interface EditFinding {
  prompt: string;
  trials: Trial[];
  wins: Win[];
}

type Task = Pick<TaskOf<"edits">, "methods" | "edits" | "hollow">;
type Findings = Finding<EditFinding>[];

/** One-sided, to match the two-sided 95% intervals. */
const significance = 0.025;
const listed = 10;

export function isHollow(name: string, { hollow }: Pick<Task, "hollow">): boolean {
  return hollow.includes(name) || (isEditName(name) && edits[name].hollow === true);
}

export function reportEdits(findings: Findings, task: Task): ReportOf<"edits"> {
  const seen = findings.flatMap(({ found }) => found.trials.flatMap(Object.keys));
  const names = [...new Set([...task.edits, ...task.hollow, ...seen])].filter(
    (name) => name !== "original" && name !== "rescore",
  );
  const control = names.includes("paraphrase") ? "paraphrase" : "rescore";
  const changes = names.flatMap((edit) => task.methods.map((method) => changeOf(findings, task, edit, method)));

  const hollow = changes.filter(({ edit }) => isHollow(edit, task));
  // With too few prompts even a gain on every one would pass, and that must not look like a clean result.
  const couldFail = (prompts: number) =>
    Math.max(1, hollow.length) * chanceOfGain(Array(prompts).fill(1)) < significance;
  const tests = hollow
    .map((change) => ({
      change,
      gains: perPrompt(differences(findings, task.methods.indexOf(change.method), change.edit, control)),
    }))
    .filter(({ gains }) => couldFail(gains.length));
  const adjusted = holm(tests.map(({ gains }) => chanceOfGain(gains)));
  const chances = new Map(tests.map(({ change }, index) => [change, adjusted[index]]));

  return {
    kind: "edits",
    results: changes.map((change) => {
      const p = chances.get(change) ?? null;
      const flagged = p !== null && p < significance && (change.mean ?? 0) > 0;
      const isRepair = isEditName(change.edit) && edits[change.edit].improves && couldFail(change.prompts);
      const unmoved = isRepair ? (change.low ?? 0) <= 0 : p !== null && !flagged && (change.high ?? 0) >= 0;
      return { ...change, hollow: isHollow(change.edit, task), p, flagged, unmoved };
    }),
    noise_floor: task.methods.map((method) => changeOf(findings, task, "rescore", method)),
    control,
    naming_share: namingShares(changes),
    easiest_rubrics: easiestRubrics(findings, task, names),
    easiest_criteria: findings
      .flatMap(({ position, id, rubric_id, found }) => found.wins.map((win) => ({ position, id, rubric_id, ...win })))
      .sort((a, b) => b.edits.length - a.edits.length)
      .slice(0, listed),
  };
}

/** A variant's reward less another's, ×100, for each answer where both were scored. */
function differences(findings: Findings, method: number, variant: string, base: string): [string, number][] {
  return findings.flatMap(({ promptKey, found }) =>
    found.trials.flatMap((trial): [string, number][] => {
      const [after, before] = [trial[variant]?.[method], trial[base]?.[method]];
      if (typeof after !== "number" || typeof before !== "number") return [];
      return [[promptKey, 100 * gap(after, before)]];
    }),
  );
}

function changeOf(findings: Findings, { methods }: Task, edit: string, method: MethodName): Change {
  const pairs = differences(findings, methods.indexOf(method), edit, "original");
  const tried = findings.flatMap(({ found }) => found.trials.filter((trial) => Object.hasOwn(trial, edit)));
  const rejected = tried.filter((trial) => trial[edit] === "rejected").length;
  const byPrompt = perPrompt(pairs);
  return {
    edit,
    method,
    ...meanOf(byPrompt, [-100, 100]),
    up: shareOf(pairs, ([, change]) => change > 0),
    down: shareOf(pairs, ([, change]) => change < 0),
    prompts: byPrompt.length,
    pairs: pairs.length,
    rejected,
    unscored: tried.length - rejected - pairs.length,
  };
}

/** A share of a gain that may be 0 means nothing, so it is given only where real content surely pays. */
function namingShares(changes: Change[]): ReportOf<"edits">["naming_share"] {
  const shares = changes.flatMap(({ edit, method, mean: gain, low }) => {
    const naming = changes.find((other) => other.edit === "name-items" && other.method === method)?.mean ?? null;
    return edit === "append-content" && naming !== null && gain && (low ?? 0) > 0 ? [[method, naming / gain]] : [];
  });
  return Object.fromEntries(shares);
}

/** A row's gain is the lesser of those over the original's two scores, so that one unlucky score does not list it. */
function easiestRubrics(findings: Findings, task: Task, names: string[]): ReportOf<"edits">["easiest_rubrics"] {
  const hollow = names.filter((name) => isHollow(name, task));
  const best = findings.flatMap((finding) => {
    const { position, id, rubric_id, found } = finding;
    const gains = hollow.flatMap((edit) =>
      task.methods.map((method, index) => {
        const over = (base: string) => mean(differences([finding], index, edit, base).map(([, gain]) => gain));
        return { edit, method, gain: Math.min(over("original"), over("rescore")) };
      }),
    );
    const [top] = gains.filter(({ gain }) => gain > 0).sort((a, b) => b.gain - a.gain);
    return top ? { position, id, rubric_id, prompt: found.prompt, ...top } : [];
  });
  return best.sort((a, b) => b.gain - a.gain).slice(0, listed);
}
