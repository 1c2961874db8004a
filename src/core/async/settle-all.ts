/** Like Promise.all, but fails only once all have ended, so that work still in flight is stored and counted. */
export async function settleAll<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
