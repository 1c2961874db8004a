import type { KeyValue } from "../core/key-value.ts";
import type { RubricRecord } from "../core/rubric/record.ts";
import { mayBeDefault } from "../core/rubric/record.ts";
import type { RunRecord } from "../core/runs/run.ts";
import type { Findings } from "../core/scoring/verdict.ts";
import type { Models } from "../llm/models.ts";
import { GroupScorer } from "./group-scorer.ts";
import type { Ports, Store } from "./ports.ts";
import { RunGuard } from "./runs/run-guard.ts";
import { JudgeQueue } from "./scheduling/judge-queue.ts";

/** The ports for one process, with nothing kept beyond it. */
export function portsInMemory(models: Models): Ports {
  const gateNamed = madeOnce(() => new JudgeQueue(keyValue()));
  const ports: Ports = {
    models,
    store: storeInMemory(),
    gateOf: ({ base_url, model }) => gateNamed(`${base_url} ${model}`),
    runNamed: madeOnce(() => {
      let saved: RunRecord | undefined;
      return new RunGuard(keyValue(), { find: async () => saved, save: async (run) => (saved = run) });
    }),
    scorerFor: () => scorer,
  };
  let isSweepDue = false;
  async function sweepIn(ms: number): Promise<void> {
    if (isSweepDue) return;
    isSweepDue = true;
    setTimeout(() => {
      isSweepDue = false;
      void scorer.siblings.sweep();
    }, ms).unref();
  }
  const host = { siblings: { kv: keyValue(), sweepIn }, mostBytes: Number.POSITIVE_INFINITY, keepAlive() {} };
  const scorer = new GroupScorer(ports, host);
  return ports;
}

function madeOnce<T>(make: () => T): (name: string) => T {
  const made = new Map<string, T>();
  return (name) => made.get(name) ?? firstUnder(made, name, make());
}

function firstUnder<T>(map: Map<string, T>, key: string, value: T): T {
  if (!map.has(key)) map.set(key, value);
  return map.get(key) as T;
}

function keyValue(): KeyValue {
  const values = new Map();
  return {
    get: (key) => values.get(key),
    put: (key, value) => values.set(key, value),
    delete: (key) => values.delete(key),
    list: () => values,
  };
}

function storeInMemory(): Store {
  const findings = new Map<string, Findings>();
  const records = new Map<string, RubricRecord>();
  const generatedIds = new Map<string, string>();
  return {
    findVerdicts: async (keys) => keys.map((key) => findings.get(key)),
    findRubrics: async (ids) =>
      new Map(ids.flatMap((id) => (records.has(id) ? [[id, records.get(id) as RubricRecord]] : []))),
    findGenerated: async (key) => records.get(generatedIds.get(key) ?? ""),
    async write({ verdicts = [], rubrics = [], generated }) {
      for (const record of rubrics) {
        const stored = firstUnder(records, record.rubric.id, { ...record, compilation: undefined });
        if (mayBeDefault(record)) stored.compilation ??= record.compilation;
        if (record.compilation) firstUnder(records, record.compilation.id, record);
      }
      if (generated) firstUnder(generatedIds, generated.key, generated.rubric_id);
      return verdicts.map((row) => ({ key: row.key, findings: firstUnder(findings, row.key, row.findings) }));
    },
  };
}
