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

/** The ports for one process. It keeps about `mostCharacters` of verdicts as JSON, and as much of uncompiled rubrics. */
export function portsInMemory(models: Models, mostCharacters = 32_000_000): Ports {
  const gateNamed = madeOnce(() => new JudgeQueue(keyValue()));
  const ports: Ports = {
    models,
    store: storeInMemory(mostCharacters),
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

/** Forgets the older half of what it holds when it is full. What is read counts as new. */
class Recent<T> {
  #newer = new Map<string, string>();
  #older = new Map<string, string>();
  #characters = 0;

  constructor(private readonly mostCharacters: number) {}

  get(key: string): T | undefined {
    const text = this.#newer.get(key) ?? this.#older.get(key);
    if (text === undefined) return undefined;
    this.#keep(key, text);
    return JSON.parse(text);
  }

  /** Gives the value that was stored first. */
  add(key: string, value: T): T {
    const earlier = this.get(key);
    if (!earlier) this.#keep(key, JSON.stringify(value));
    return earlier ?? value;
  }

  #keep(key: string, text: string): void {
    if (this.#newer.has(key)) return;
    if (this.#characters > this.mostCharacters / 2) {
      [this.#older, this.#newer, this.#characters] = [this.#newer, new Map(), 0];
    }
    this.#newer.set(key, text);
    this.#characters += key.length + text.length;
  }
}

function storeInMemory(mostCharacters: number): Store {
  const findings = new Recent<Findings>(mostCharacters);
  const uncompiled = new Recent<RubricRecord>(mostCharacters);
  // Never forgotten: compiling again could give other dimensions, and so other rewards.
  const compiled = new Map<string, RubricRecord>();
  const generated = new Map<string, RubricRecord>();
  return {
    findVerdicts: async (keys) => keys.map((key) => findings.get(key)),
    findRubrics: async (ids) =>
      new Map(
        ids.flatMap((id) => {
          const record = compiled.get(id) ?? uncompiled.get(id);
          return record ? [[id, record]] : [];
        }),
      ),
    findGenerated: async (key) => generated.get(key),
    async write({ verdicts = [], rubrics = [], generated: made }) {
      for (const record of rubrics) {
        const { rubric, compilation } = record;
        if (compilation) firstUnder(compiled, compilation.id, record);
        if (mayBeDefault(record)) firstUnder(compiled, rubric.id, record);
        else uncompiled.add(rubric.id, { ...record, compilation: undefined });
        if (made?.rubric_id === rubric.id) firstUnder(generated, made.key, record);
      }
      return verdicts.map((row) => ({ key: row.key, findings: findings.add(row.key, row.findings) }));
    },
  };
}
