import type { VerdictRow } from "../core/scoring/verdict.ts";
import type { Store } from "../engine/ports.ts";
import type { Database } from "./database.ts";
import { atomically } from "./database.ts";
import { findGenerated, findRubrics, rubricInserts } from "./rubrics.ts";
import { generations } from "./tables.ts";
import { usageUpserts } from "./usage.ts";
import { findVerdicts, verdictUpsert } from "./verdicts.ts";

export function storeIn(db: Database): Store {
  return {
    findVerdicts: (keys) => findVerdicts(db, keys),
    findRubrics: (ids) => findRubrics(db, ids),
    findGenerated: (key) => findGenerated(db, key),
    async write({ verdicts = [], rubrics = [], generated, usage = [] }) {
      const [stored] = await atomically(db, [
        ...(verdicts.length > 0 ? [verdictUpsert(db, verdicts)] : []),
        ...rubricInserts(db, rubrics),
        ...(generated ? [db.insert(generations).values(generated).onConflictDoNothing()] : []),
        ...usageUpserts(db, usage),
      ]);
      return verdicts.length > 0 ? (stored as VerdictRow[]) : [];
    },
  };
}
