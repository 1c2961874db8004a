import type { z } from "zod";
import { version } from "../../package.json";
import type { ProblemBody } from "../api/errors.ts";
import type { api } from "../api/routes.ts";

type Api = typeof api;
export type Body<Name extends keyof Api> = z.input<NonNullable<Api[Name]["body"]>>;
export type Query<Name extends keyof Api> = z.input<NonNullable<Api[Name]["query"]>>;
export type Reply<Name extends keyof Api> = z.output<Api[Name]["reply"]>;

export interface ClientOptions {
  url: string;
  key: string;
  /**
   * How often to resend after a lost connection or a retryable error, which never pays for a verdict twice. By default 4,
   * or 14 for a service that has answered before and is now down: about four minutes, enough for a restart.
   */
  retries?: number;
}

export class RubricateError extends Error {
  override readonly name = "RubricateError";
  /** A code of the service's catalogue, or `unreachable`. */
  readonly code: ProblemBody["code"] | "unreachable";
  readonly status?: number;
  readonly retryable: boolean;
  readonly pointer?: string;
  readonly retryAfterS?: number;

  constructor(
    problem: Pick<RubricateError, "code" | "status" | "retryable" | "pointer" | "retryAfterS"> & { detail: string },
  ) {
    super(problem.detail);
    this.code = problem.code;
    this.status = problem.status;
    this.retryable = problem.retryable;
    this.pointer = problem.pointer;
    this.retryAfterS = problem.retryAfterS;
  }
}

/** Node's fetch gives up on a reply after 300 s, so the service is asked to answer before then. */
const patient = { deadline_s: 240 };
/** After a 504 the work goes on, and after a 429 its turn will come, so neither counts as a retry. */
const mostWaits = 60;
const outages = ["unreachable", "storage_unavailable", "internal_error"];

export class Rubricate {
  readonly #options: ClientOptions;
  #hasAnswered = false;

  constructor({ url, key, retries }: ClientOptions) {
    this.#options = { url: url.replace(/\/+$/, ""), key, retries };
  }

  rewards = (body: Body<"rewards">) => this.#send<"rewards">("POST", "/v1/rewards", { ...patient, ...body });
  judge = (body: Body<"judge">) => this.#send<"judge">("POST", "/v1/judge", { ...patient, ...body });
  aggregate = (body: Body<"aggregate">) => this.#send<"aggregate">("POST", "/v1/aggregate", body);
  rescore = (body: Body<"rescore">) => this.#send<"rescore">("POST", "/v1/rescore", body);
  select = (body: Body<"select">) => this.#send<"select">("POST", "/v1/select", { ...patient, ...body });
  scaffolds = (body: Body<"scaffolds">) => this.#send<"scaffolds">("POST", "/v1/scaffolds", body);
  teacherContext = (body: Body<"teacherContext">) => this.#send<"teacherContext">("POST", "/v1/teacher-context", body);

  createRubric = (body: Body<"createRubric">) => this.#send<"createRubric">("POST", "/v1/rubrics", body);
  generateRubric = (body: Body<"generateRubric">) =>
    this.#send<"generateRubric">("POST", "/v1/rubrics/generate", { ...patient, ...body });
  compileRubric = (id: string, body: Body<"compileRubric"> = {}) =>
    this.#send<"compileRubric">("POST", path`/v1/rubrics/${id}/compile`, { ...patient, ...body });
  getRubric = (id: string) => this.#send<"getRubric">("GET", path`/v1/rubrics/${id}`);
  listRubrics = (query: Query<"listRubrics"> = {}) => this.#send<"listRubrics">("GET", `/v1/rubrics?${search(query)}`);

  /** Never resent, since its name would be taken by then. */
  createSet = (body: Body<"createSet">) => this.#once<"createSet">("POST", "/v1/sets", body);
  putRows = (set: string, body: Body<"putRows">) => this.#send<"putRows">("PUT", path`/v1/sets/${set}/rows`, body);
  finishSet = (set: string, body: Body<"finishSet">) =>
    this.#send<"finishSet">("POST", path`/v1/sets/${set}/finish`, body);
  listSets = () => this.#send<"listSets">("GET", "/v1/sets");
  getSet = (set: string) => this.#send<"getSet">("GET", path`/v1/sets/${set}`);
  getRows = (set: string, query: Query<"getRows"> = {}) =>
    this.#send<"getRows">("GET", path`/v1/sets/${set}/rows?` + search(query));
  deleteSet = (set: string) => this.#send<"deleteSet">("DELETE", path`/v1/sets/${set}`);

  startJob = (body: Body<"startJob">) => this.#once<"startJob">("POST", "/v1/jobs", body);
  listJobs = () => this.#send<"listJobs">("GET", "/v1/jobs");
  getJob = (id: string) => this.#send<"getJob">("GET", path`/v1/jobs/${id}`);
  cancelJob = (id: string) => this.#send<"cancelJob">("POST", path`/v1/jobs/${id}/cancel`);
  retryJob = (id: string, body: Body<"retryJob"> = {}) =>
    this.#once<"retryJob">("POST", path`/v1/jobs/${id}/retry`, body);

  /** Never resent, since a lost reply would leave a second audit. */
  openAudit = (body: Body<"openAudit">) => this.#once<"openAudit">("POST", "/v1/audits", body);
  putAuditRows = (id: string, body: Body<"putAuditRows">) =>
    this.#send<"putAuditRows">("PUT", path`/v1/audits/${id}/rows`, body);
  startAudit = (id: string, body: Body<"startAudit"> = {}) =>
    this.#send<"startAudit">("POST", path`/v1/audits/${id}/start`, body);
  listAudits = () => this.#send<"listAudits">("GET", "/v1/audits");
  getAudit = (id: string) => this.#send<"getAudit">("GET", path`/v1/audits/${id}`);
  getAuditRows = (id: string, query: Query<"getAuditRows"> = {}) =>
    this.#send<"getAuditRows">("GET", path`/v1/audits/${id}/rows?` + search(query));
  cancelAudit = (id: string) => this.#send<"cancelAudit">("POST", path`/v1/audits/${id}/cancel`);
  deleteAudit = (id: string) => this.#send<"deleteAudit">("DELETE", path`/v1/audits/${id}`);

  /** Never resent, since a lost reply would leave a second link. */
  createShare = (body: Body<"createShare">) => this.#once<"createShare">("POST", "/v1/shares", body);
  listShares = () => this.#send<"listShares">("GET", "/v1/shares");
  revokeShare = (id: string) => this.#send<"revokeShare">("DELETE", path`/v1/shares/${id}`);

  listRuns = () => this.#send<"listRuns">("GET", "/v1/runs");
  getRun = (name: string) => this.#send<"getRun">("GET", path`/v1/runs/${name}`);
  setBudget = (name: string, body: Body<"setBudget">) =>
    this.#send<"setBudget">("PUT", path`/v1/runs/${name}/budget`, body);
  setMonitor = (name: string, body: Body<"setMonitor">) =>
    this.#send<"setMonitor">("PUT", path`/v1/runs/${name}/monitor`, body);
  getSteps = (name: string, query: Query<"getSteps"> = {}) =>
    this.#send<"getSteps">("GET", path`/v1/runs/${name}/steps?` + search(query));
  getRunCriteria = (name: string) => this.#send<"getRunCriteria">("GET", path`/v1/runs/${name}/criteria`);
  getRunGroups = (name: string, query: Query<"getRunGroups"> = {}) =>
    this.#send<"getRunGroups">("GET", path`/v1/runs/${name}/groups?` + search(query));
  deleteRun = (name: string) => this.#send<"deleteRun">("DELETE", path`/v1/runs/${name}`);
  listUsage = () => this.#send<"listUsage">("GET", "/v1/usage");
  listJudges = () => this.#send<"listJudges">("GET", "/v1/judges");

  /** Never resent, since a lost reply would leave a second key that nobody holds. */
  createKey = (body: Body<"createKey">) => this.#once<"createKey">("POST", "/v1/keys", body);
  listKeys = () => this.#send<"listKeys">("GET", "/v1/keys");
  revokeKey = (id: string) => this.#send<"revokeKey">("DELETE", path`/v1/keys/${id}`);

  status = () => this.#send<"status">("GET", "/v1/status");
  testConnections = () => this.#once<"testConnections">("POST", "/v1/self-test/connections");
  prune = (body: Body<"prune">) => this.#send<"prune">("POST", "/v1/prune", body);
  startBackup = () => this.#send<"startBackup">("GET", "/v1/backup");
  readBackup = (query: Query<"readBackup">) => this.#send<"readBackup">("GET", `/v1/backup/rows?${search(query)}`);
  restoreRows = (body: Body<"restoreRows">) => this.#send<"restoreRows">("PUT", "/v1/backup/rows", body);
  finishRestore = () => this.#send<"finishRestore">("POST", "/v1/backup/restored");

  async #send<Name extends keyof Api>(method: string, route: string, body?: object): Promise<Reply<Name>> {
    for (let retries = 0, waits = 0; ; ) {
      try {
        return await this.#once<Name>(method, route, body);
      } catch (error) {
        if (!(error instanceof RubricateError && error.retryable)) throw error;
        const isWait =
          (error.code === "deadline_exceeded" || (error.retryAfterS !== undefined && error.status === 429)) &&
          waits++ < mostWaits;
        const allowed = this.#options.retries ?? (this.#hasAnswered && outages.includes(error.code) ? 14 : 4);
        if (!isWait && retries >= allowed) throw error;
        const seconds = Math.max(error.retryAfterS ?? 0, isWait ? 0 : Math.min(30, 0.25 * 2 ** retries++));
        // Spread out, so that callers who were refused together do not come back together.
        await new Promise((resolve) => setTimeout(resolve, 1000 * seconds * (1 + Math.random() / 4)));
      }
    }
  }

  async #once<Name extends keyof Api>(method: string, route: string, body?: object): Promise<Reply<Name>> {
    const { url, key } = this.#options;
    const headers = {
      authorization: `Bearer ${key}`,
      "content-type": "application/json",
      "user-agent": `rubricate-js/${version}`,
    };
    const request = new Request(url + route, { method, headers, body: JSON.stringify(body) });
    const unreachable = (cause: string, retryable: boolean) =>
      new RubricateError({
        code: "unreachable",
        retryable,
        detail: `No Rubricate service answered at ${url} (${cause}).`,
      });
    const response = await fetch(request).catch((error) => {
      throw unreachable(error.cause?.code ?? error.cause?.message ?? error.message, true);
    });
    const isProblem = response.headers.get("content-type")?.includes("problem+json");
    if (!response.ok && !isProblem)
      throw unreachable(`status ${response.status}`, response.status === 429 || response.status >= 500);
    const reply = await response.json().catch(() => {
      throw unreachable("the reply is not JSON", true);
    });
    this.#hasAnswered = true;
    const retryAfterS = Number(response.headers.get("retry-after")) || undefined;
    if (isProblem) throw new RubricateError({ ...(reply as ProblemBody), retryAfterS });
    return reply as Reply<Name>;
  }
}

function path(parts: TemplateStringsArray, ...names: string[]): string {
  return String.raw(parts, ...names.map(encodeURIComponent));
}

function search(query: object): URLSearchParams {
  return new URLSearchParams(Object.entries(query).filter(([, value]) => value !== undefined));
}
