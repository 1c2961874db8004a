import { type Path, Problem } from "../problem.ts";
import type { Criterion, Dimension, Repair } from "./rubric.ts";

export interface Defect {
  message: string;
  dimension?: number;
}

/** What keeps dimensions from being a partition. Callers count from 0 and generators from 1, hence `base`. */
export function partitionDefects(dimensions: Dimension[], criteria: Criterion[], base: 0 | 1): Defect[] {
  const defects: Defect[] = [];
  const seen = new Set<number>();
  dimensions.forEach(({ criteria: members }, dimension) => {
    const report = (fault: string) => defects.push({ dimension, message: `Dimension ${dimension + base} ${fault}.` });
    for (const index of members) {
      if (!criteria[index]) {
        report(`lists criterion ${index + base}, but they run from ${base} to ${criteria.length - 1 + base}`);
      } else if (seen.has(index)) report(`lists criterion ${index + base}, which is already placed`);
      seen.add(index);
    }
    if (members.length === 0) report("has no criteria");
    else if (weightOf(members, criteria) === 0) report("has no weight");
  });
  const orphans = [...criteria.keys()].filter((index) => !seen.has(index));
  if (orphans.length > 0) {
    defects.push({ message: `No dimension holds criterion ${orphans.map((index) => index + base).join(", ")}.` });
  }
  return defects;
}

export function refuseUncompilable(criteria: Criterion[], at: Path): void {
  if (criteria.some(({ weight }) => weight > 0)) return;
  const detail =
    "A checklist with no positive weight cannot be compiled: a refusal would pass it. Add a positive criterion.";
  throw new Problem("invalid_rubric", detail, at);
}

/** How many dimensions a compilation has: 2 to 5, unless there are too few positive criteria to go round. */
export function dimensionRange(criteria: Criterion[]): { fewest: number; most: number } {
  const positives = criteria.filter(({ weight }) => weight > 0).length;
  return { fewest: Math.min(2, positives), most: Math.min(5, positives) };
}

/** What is wrong with a generator's draft. Dimensions that we compile meet a higher bar than a caller's own. */
export function draftDefects(dimensions: Dimension[], criteria: Criterion[]): string[] {
  const { fewest, most } = dimensionRange(criteria);
  const defects = partitionDefects(dimensions, criteria, 1).map(({ message }) => message);
  if (dimensions.length < fewest || dimensions.length > most) {
    defects.push(`There are ${dimensions.length} dimensions; there must be from ${fewest} to ${most}.`);
  }
  dimensions.forEach((dimension, index) => {
    if (!holdsPositive(dimension, criteria)) {
      defects.push(`Dimension ${index + 1} needs a criterion that asks for something, or a refusal would pass it.`);
    }
    if (!isWritten(dimension)) defects.push(`Dimension ${index + 1} needs a name, a description and a failure clause.`);
  });
  return defects;
}

export interface Salvage {
  dimensions: Dimension[];
  /** Criteria that still need a dimension. Only the generator can place them by meaning. */
  orphans: number[];
  repairs: Repair[];
}

/** Keeps what is sound in a draft. Null when too little is left to build on. */
export function salvage(draft: Dimension[], criteria: Criterion[]): Salvage | null {
  const repairs: Repair[] = [];
  const placed = new Set<number>();
  const sound: Dimension[] = [];
  for (const dimension of draft) {
    const members: number[] = [];
    for (const index of dimension.criteria) {
      if (!criteria[index]) repairs.push({ kind: "unknown_criterion_dropped", dimension: dimension.name });
      else if (placed.has(index) || members.includes(index)) {
        repairs.push({ kind: "duplicate_dropped", dimension: dimension.name, criterion: index });
      } else members.push(index);
    }
    const trimmed = { ...dimension, criteria: members };
    if (holdsPositive(trimmed, criteria) && isWritten(trimmed)) {
      sound.push(trimmed);
      for (const index of members) placed.add(index);
    } else repairs.push({ kind: "dimension_dissolved", dimension: dimension.name });
  }

  const { fewest, most } = dimensionRange(criteria);
  const surplus = sound.toSorted((a, b) => weightOf(b.criteria, criteria) - weightOf(a.criteria, criteria)).slice(most);
  for (const dimension of surplus) {
    repairs.push({ kind: "dimension_dissolved", dimension: dimension.name });
    for (const index of dimension.criteria) placed.delete(index);
  }
  const dimensions = sound.filter((dimension) => !surplus.includes(dimension));
  if (dimensions.length < Math.max(1, fewest)) return null;
  return { dimensions, orphans: [...criteria.keys()].filter((index) => !placed.has(index)), repairs };
}

export function weightOf(members: number[], criteria: Criterion[]): number {
  return members.reduce((sum, index) => sum + Math.abs(criteria[index]?.weight ?? 0), 0);
}

function holdsPositive(dimension: Dimension, criteria: Criterion[]): boolean {
  return dimension.criteria.some((index) => (criteria[index]?.weight ?? 0) > 0);
}

function isWritten({ name, description, failure_clause }: Dimension): boolean {
  return name !== "" && description !== "" && failure_clause !== "";
}
