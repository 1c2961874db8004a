import type { Group } from "../../harness/simulator/workload.ts";
import type { Reply, Rubricate } from "../../src/client/index.ts";
import { fileOf, newPath } from "./inputs.ts";

export type Call = [method: string, path: string, body?: object];

/** One use of a feature, in each way that offers it. */
export interface Case {
  /** Sent at once: over HTTP, and by the Python client's `request` unless `python` says otherwise. */
  calls?: Call[];
  command?: string[];
  /** A function of driver.py and its groups, or null where Python has no way. */
  python?: [name: string, groups: Group[]] | null;
}

export interface PlanInputs {
  client: Rubricate;
  /** Groups that the service has never seen. */
  fresh(): Group[];
  /** Groups that it has scored, and stored as a shared set. */
  stored: { groups: Group[]; scores: Reply<"rewards">["groups"]; rubricId: string; set: string; sharePath: string };
}

export const explicit = { method: "explicit" } as const;
const byExplicit = ["--method", "explicit"];

const post = (path: string, body: object): Call[] => [["POST", path, body]];
const get = (path: string): Call[] => [["GET", path]];
const rolloutsOf = (groups: Group[]) =>
  groups.flatMap(({ prompt, rubric, responses }) =>
    responses.map((response) => ({ prompt, response, label: JSON.stringify({ prompt, rubric }) })),
  );
export const rowsOf = (groups: Group[]) => groups.map(({ prompt, rubric }) => ({ prompt, rubric }));

function scoring(groups: Group[], ...flags: string[]): Case {
  return {
    calls: post("/v1/rewards", { ...explicit, groups }),
    command: ["score", fileOf(groups), ...byExplicit, ...flags],
    python: ["rewards", groups],
  };
}

export const cases: Record<string, (material: PlanInputs) => Case | Promise<Case>> = {
  score: ({ fresh }) => scoring(fresh(), "--json"),
  "score again": ({ stored }) => scoring(stored.groups, "--json"),
  "score again, as a table": ({ stored }) => ({ command: scoring(stored.groups).command }),
  "judge again": ({ stored: { groups } }) => ({ calls: post("/v1/judge", { ...explicit, groups }) }),
  "select again": ({ stored: { groups } }) => ({
    calls: post("/v1/select", { ...explicit, groups }),
    command: ["select", fileOf(groups), ...byExplicit],
  }),
  aggregate: ({ stored: { groups, scores } }) => ({
    calls: post("/v1/aggregate", {
      ...explicit,
      groups: groups.map(({ rubric }, index) => ({ rubric, verdicts: scores[index]?.results })),
    }),
  }),
  rescore: ({ stored: { scores } }) => ({
    calls: post("/v1/rescore", {
      ...explicit,
      groups: scores.map(({ rubric_id, results }) => ({
        rubric: rubric_id,
        response_ids: results.map(({ response_id }) => response_id),
      })),
    }),
    command: ["rescore", fileOf(scores), ...byExplicit, "--json"],
  }),

  "OpenRLHF's route; TRL": ({ fresh }) => {
    const groups = fresh();
    const rollouts = rolloutsOf(groups);
    const batches = Array.from({ length: Math.ceil(rollouts.length / 500) }, (_, index) =>
      rollouts.slice(500 * index, 500 * (index + 1)),
    );
    const calls = batches.flatMap((batch) =>
      post("/v1/trainers/openrlhf?method=explicit", {
        query: batch.map(({ prompt, response }) => prompt + response),
        prompts: batch.map(({ prompt }) => prompt),
        labels: batch.map(({ label }) => label),
      }),
    );
    return { calls, python: ["trl", groups] };
  },
  "slime's route; verl": ({ fresh }) => {
    const groups = fresh();
    const calls = rolloutsOf(groups).flatMap((rollout) => post("/v1/trainers/slime?method=explicit", rollout));
    return { calls, python: ["verl", groups] };
  },

  "store rubrics": ({ fresh }) => ({ calls: rowsOf(fresh()).flatMap((row) => post("/v1/rubrics", row)) }),
  "generate rubrics": ({ fresh }) => ({
    calls: fresh().flatMap(({ prompt }) => post("/v1/rubrics/generate", { prompt: prompt.slice(0, 150) })),
  }),
  "compile rubrics": async ({ client, fresh }) => {
    const rows = rowsOf(fresh());
    const { id } = await client.createSet({ name: crypto.randomUUID() });
    const { rubric_ids } = await client.putRows(id, { start: 0, rows });
    await client.finishSet(id, { items: rows.length });
    return {
      calls: rubric_ids.flatMap((rubric) => post(`/v1/rubrics/${rubric}/compile`, {})),
      command: ["jobs", "compile", id],
    };
  },
  "read a rubric": ({ stored: { rubricId } }) => ({
    calls: get(`/v1/rubrics/${rubricId}`),
    command: ["rubrics", "show", rubricId],
  }),
  "list rubrics": () => ({ calls: get("/v1/rubrics?limit=100"), command: ["rubrics", "list", "--limit", "100"] }),
  scaffolds: ({ stored: { rubricId, groups } }) => {
    const size = Math.min(256, 4 * groups.length);
    return {
      calls: post("/v1/scaffolds", { rubric: rubricId, progress: 0.1, group_size: size }),
      command: ["rubrics", "scaffolds", rubricId, "--progress", "0.1", "--group-size", String(size)],
    };
  },
  "teacher's context": ({ stored: { rubricId } }) => ({
    calls: post("/v1/teacher-context", { rubric: rubricId }),
    command: ["rubrics", "teacher", rubricId],
  }),

  import: async ({ client, fresh }) => {
    const rows = rowsOf(fresh());
    const { id } = await client.createSet({ name: crypto.randomUUID() });
    return { calls: [["PUT", `/v1/sets/${id}/rows`, { start: 0, rows }]], command: ["import", fileOf(rows)] };
  },
  "import, dry run": ({ fresh }) => ({ command: ["import", fileOf(rowsOf(fresh())), "--dry-run"] }),
  "read a set's counts": ({ stored: { set } }) => ({ calls: get(`/v1/sets/${set}`), command: ["sets", "show", set] }),
  export: ({ stored: { set } }) => ({
    calls: get(`/v1/sets/${set}/rows?limit=500`),
    command: ["export", set, newPath("jsonl")],
  }),
  "export as CSV": ({ stored: { set } }) => ({ command: ["export", set, newPath("csv")] }),
  "export as Parquet": ({ stored: { set } }) => ({ command: ["export", set, newPath("parquet")] }),
  "download a share": ({ stored: { sharePath } }) => ({ calls: get(sharePath), python: null }),
  "list runs": () => ({ calls: get("/v1/runs"), command: ["runs", "list"] }),
  "list keys": () => ({ calls: get("/v1/keys"), command: ["keys", "list"] }),
};
