/** The largest input that the service takes. docs/api.md lists these; change both together. */
export const limits = {
  /** Below the 32 MiB of one RPC message, even when a body's text takes two bytes a character. */
  bodyBytes: 15 * 1024 * 1024,
  nesting: 64,
  jsonValues: 1_000_000,
  groups: 1024,
  responsesPerGroup: 256,
  criteria: 256,
  responseCharacters: 400_000,
  /** With rubricCharacters, keeps a stored rubric inside D1's 2 MB row at three bytes a character. */
  promptCharacters: 250_000,
  rubricCharacters: 250_000,
  /** A prompt with its images. With its criteria, this too fits the row. */
  promptBytes: 1_200_000,
  criterionCharacters: 20_000,
  patternCharacters: 500,
  rowsPerRequest: 500,
  /** Lets a share's download, a page of rows at a time, fit the 1,000 D1 queries of one invocation. */
  setRows: 400_000,
  auditRows: 5000,
  /** A report reads a few numbers for each answer, all at once. */
  auditAnswers: 10_000,
  auditResponses: 16,
  /** Keeps a row, and an answer said twice with its verdicts, inside D1's 2 MB at three bytes a character. */
  auditRowCharacters: 300_000,
  weight: 1e9,
  draws: 16,
  /** With retries, keeps one group inside the subrequests that wrangler.toml asks for. */
  judgeCallsPerGroup: 1024,
  deadlineSeconds: 3600,
  /** For each key, in each isolate. */
  requestsInTenSeconds: 20_000,
} as const;

/** How much text an isolate works on at once. It is held about three times over, and Cloudflare allows 128 MB. */
export function mostBytesHeld({ ONE_PROCESS }: { ONE_PROCESS?: boolean }): number {
  return (ONE_PROCESS ? 128 : 32) * 2 ** 20;
}
