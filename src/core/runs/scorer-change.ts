import { Problem } from "../problem.ts";
import type { RunRecord, Scorer } from "./run.ts";

/** A scorer stored in format 1 did not record these, so they cannot be said to have changed. */
const recordedLater = ["wording", "generator", "rules"];

export function refuseScorerChange({ name, scorers }: RunRecord, asked: Scorer, changeIsMeant: boolean): void {
  const current = scorers.at(-1);
  if (!current || current.id === asked.id || changeIsMeant) return;
  const show = (value: unknown) => JSON.stringify(value) ?? "unset";
  const changes = Object.keys({ ...current.settings, ...asked.settings })
    .filter((key) => "wording" in current.settings || !recordedLater.includes(key))
    .filter((key) => show(current.settings[key]) !== show(asked.settings[key]))
    .map((key) => `${key} was ${show(current.settings[key])} and is now ${show(asked.settings[key])}`);
  if (changes.length === 0) return;
  const advice = "Name a new run, or send allow_scorer_change: true if you mean it.";
  throw new Problem("scorer_changed", `In run "${name}", ${changes.join("; ")}. ${advice}`, ["run"]);
}
