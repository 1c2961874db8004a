export const longestWaitMs = 60_000;

export function readRetryAfter(headers: Headers): number | undefined {
  const after = headers.get("retry-after") ?? "";
  const readings = [
    Number.parseFloat(headers.get("retry-after-ms") ?? ""),
    after === "" ? Number.NaN : Number(after) * 1000,
    Date.parse(after) - Date.now(),
  ];
  const wait = readings.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

const unitMs: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** How long to send nothing, where OpenAI's rate limit headers say that another call like this one would not fit. */
export function readPause(headers: Headers, tokensOfCall: number): number | undefined {
  const pauses = Object.entries({ requests: 1, tokens: tokensOfCall }).map(([measure, needed]) => {
    const remaining = Number(headers.get(`x-ratelimit-remaining-${measure}`) ?? Number.NaN);
    // Azure sends -1 where it does not know.
    if (!(remaining >= 0 && remaining < needed)) return 0;
    const parts = [...(headers.get(`x-ratelimit-reset-${measure}`) ?? "").matchAll(/(\d+(?:\.\d+)?)(ms|s|m|h)/g)];
    return parts.reduce((total, [, amount, unit = ""]) => total + Number(amount) * (unitMs[unit] ?? 0), 0);
  });
  return Math.min(longestWaitMs, Math.max(...pauses)) || undefined;
}
