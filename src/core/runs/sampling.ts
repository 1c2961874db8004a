/** Without step numbers, this many responses count as a step. */
const windowResponses = 512;

const early = { responses: 60 * windowResponses, percent: 7 };
const latePercent = 3;

export function windowOf(responseNumber: number): number {
  return Math.floor(responseNumber / windowResponses);
}

function probesAmongFirst(responses: number): number {
  const first = Math.min(responses, early.responses);
  return Math.floor((first * early.percent + (responses - first) * latePercent) / 100);
}

/** Evenly spaced, so that a run is never past its share, however soon it ends, and few probes share a prompt. */
export function isProbed(responseNumber: number): boolean {
  return probesAmongFirst(responseNumber + 1) > probesAmongFirst(responseNumber);
}
