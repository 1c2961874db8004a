const waitsMs = [100, 400, 1600];

/**
 * For a call to an object that is safe to repeat. Cloudflare restarts objects on each deployment and runtime update, and
 * marks the errors that follow as retryable. `call` must take a new stub, since one that has thrown stays broken.
 */
export async function retried<T>(call: () => Promise<T>): Promise<T> {
  for (const waitMs of waitsMs) {
    try {
      return await call();
    } catch (error) {
      const { retryable, overloaded } = error as { retryable?: boolean; overloaded?: boolean };
      if (!retryable || overloaded) throw error;
      await scheduler.wait(waitMs * (0.5 + Math.random()));
    }
  }
  return call();
}
