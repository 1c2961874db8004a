/** Every error that a caller can see. `retryable` says whether the same request may succeed later. */
export const catalogue = {
  malformed_json: { status: 400, retryable: false, title: "The body is not JSON" },
  unauthorized: { status: 401, retryable: false, title: "A valid key is needed" },
  budget_spent: { status: 402, retryable: false, title: "The budget is spent" },
  forbidden: { status: 403, retryable: false, title: "The key lacks a scope" },
  cross_site: { status: 403, retryable: false, title: "The form came from another site" },
  not_found: { status: 404, retryable: false, title: "Not found" },
  conflict: { status: 409, retryable: false, title: "That cannot be done in this state" },
  scorer_changed: { status: 409, retryable: false, title: "The run has another scorer" },
  too_large: { status: 413, retryable: false, title: "Input is past a limit" },
  invalid_request: { status: 422, retryable: false, title: "The request is not valid" },
  invalid_rubric: { status: 422, retryable: false, title: "The rubric is not valid" },
  thinking_unclear: { status: 422, retryable: false, title: "Say where the thinking starts" },
  template_unclear: { status: 422, retryable: false, title: "The chat template cannot be read" },
  embedded_judge_refused: { status: 422, retryable: false, title: "No judge is set for training" },
  too_many_requests: { status: 429, retryable: true, title: "Too many requests" },
  overloaded: { status: 429, retryable: true, title: "The service is full" },
  internal_error: { status: 500, retryable: true, title: "Internal error" },
  judge_auth_failed: { status: 502, retryable: false, title: "The judge refused its key" },
  judge_not_found: { status: 502, retryable: false, title: "The judge's model or URL is unknown" },
  judge_incompatible: { status: 502, retryable: false, title: "The judge refused a parameter" },
  generator_unavailable: { status: 502, retryable: true, title: "The generator did not answer" },
  generation_failed: { status: 502, retryable: false, title: "No checklist could be generated" },
  compilation_failed: { status: 502, retryable: false, title: "The rubric could not be compiled" },
  response_unscored: { status: 502, retryable: true, title: "A response could not be scored" },
  too_many_failures: { status: 502, retryable: true, title: "Too many responses go unscored" },
  judge_quota_spent: { status: 503, retryable: false, title: "The judge's quota is spent" },
  storage_unavailable: { status: 503, retryable: true, title: "The database is failing or full" },
  not_configured: { status: 503, retryable: false, title: "The service's settings are incomplete" },
  deadline_exceeded: { status: 504, retryable: true, title: "The work is still under way" },
} as const;

export type ProblemCode = keyof typeof catalogue;
export type Path = readonly PropertyKey[];

export interface ProblemData {
  code: ProblemCode;
  detail: string;
  pointer?: string;
}

export class Problem extends Error {
  readonly code: ProblemCode;
  /** An RFC 6901 pointer to the field at fault. */
  readonly pointer?: string;

  constructor(code: ProblemCode, detail: string, at?: Path | string) {
    super(detail);
    this.code = code;
    this.pointer = typeof at === "object" ? pointerTo(at) : at;
  }

  static from({ code, detail, pointer }: ProblemData): Problem {
    return new Problem(code, detail, pointer);
  }

  get data(): ProblemData {
    return { code: this.code, detail: this.message, pointer: this.pointer };
  }
}

function pointerTo(path: Path): string {
  return path.map((step) => `/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}

/** An error's own fields may not survive RPC, so a Problem crosses it as data. */
export type Packed<T> = { value: T } | { problem: ProblemData };

export async function pack<T>(work: Promise<T>): Promise<Packed<T>> {
  try {
    return { value: await work };
  } catch (error) {
    if (error instanceof Problem) return { problem: error.data };
    throw error;
  }
}

export function unpack<T>(packed: Packed<T>): T {
  if ("problem" in packed) throw Problem.from(packed.problem);
  return packed.value;
}
