import { Problem } from "../problem.ts";
import { deferred } from "./deferred.ts";

/** Stops waiting at `deadline`. It does not stop the work, which a retry will find under way or done. */
export async function byDeadline<T>(work: Promise<T>, deadline: number): Promise<T> {
  const expiry = deferred<never>();
  const late = () =>
    expiry.reject(new Problem("deadline_exceeded", "Send the same request again to pick the work up."));
  const timer = setTimeout(late, deadline - Date.now());
  try {
    return await Promise.race([work, expiry.promise]);
  } finally {
    clearTimeout(timer);
  }
}
