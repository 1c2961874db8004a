/** A value, or what to tell the model was wrong with its reply. */
export type Reading<T> = { value: T } | { complaint: string };
