import type { Compilation, Origin, Rubric } from "./rubric.ts";
import { isDescribed } from "./rubric.ts";

export interface RubricRecord {
  rubric: Rubric;
  origin?: Origin;
  compilation?: Compilation;
  /**
   * True from a key that may not write: its compilation is never the default. False from one that may: its copy of the
   * rubric replaces any that was stored in passing. Absent, as when a compilation is stored, it claims neither.
   */
  provisional?: boolean;
}

/** A default serves every method, so it needs its descriptions. */
export function mayBeDefault({ compilation, provisional }: RubricRecord): boolean {
  return !provisional && isDescribed(compilation);
}
