const longest = 200;

/** Enough of a text to know it by in a report. */
export function excerpt(text: string): string {
  return text.length > longest ? `${text.slice(0, longest - 1).toWellFormed()}…` : text;
}
