/**
 * The positions of the best responses, best first, for supervised training. Of two with equal rewards the shorter
 * wins, since length is the cheapest way to cover a checklist. A response with no reward is never chosen.
 */
export function bestResponses(
  candidates: { reward: number | null; length: number }[],
  keep: number,
  floor: number,
): number[] {
  return candidates
    .flatMap(({ reward, length }, index) => (reward !== null && reward >= floor ? { reward, length, index } : []))
    .sort((a, b) => b.reward - a.reward || a.length - b.length)
    .slice(0, keep)
    .map(({ index }) => index);
}
