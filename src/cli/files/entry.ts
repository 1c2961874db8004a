/** One record of a file. */
export interface Entry {
  /** Where a person would look for it, such as "line 12". */
  place: string;
  value: unknown;
  /** Why it cannot be used. What could be read of it is still in `value`. */
  error?: string;
  /** For a rubric made of several records, the place of each criterion. */
  criterionPlaces?: string[];
}
