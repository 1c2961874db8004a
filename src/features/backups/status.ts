import { sql } from "drizzle-orm";
import { z } from "zod";
import { version } from "../../../package.json";
import { describeError } from "../../core/log.ts";
import { acrossTables } from "../../store/all-tables.ts";
import { openDatabase } from "../../store/database.ts";
import { verdicts } from "../../store/tables.ts";
import { configOf } from "../config.ts";
import type { Env } from "../env.ts";
import { gateOf } from "../ports.ts";

/** More than a page, so that it needs new room and cannot squeeze into what is there. */
const trialBytes = 16_384;

export const statusSchema = z.object({
  version: z.string(),
  storage: z.object({
    bytes: z.int().nullable(),
    rows: z.record(z.string(), z.int()).describe("By table."),
    fault: z.string().nullable().describe("Why the database could not be read or written just now."),
  }),
  judges: z.array(z.object({ name: z.string(), limit: z.int(), in_flight: z.int(), waiting: z.int() })),
});
export type Status = z.infer<typeof statusSchema>;

export async function statusOf(env: Env): Promise<Status> {
  const judges = [...configOf(env).judges].map(async ([name, model]) => ({
    name,
    ...(await gateOf(env, model).status()),
  }));
  return { version, storage: await storageStatus(env), judges: await Promise.all(judges) };
}

async function storageStatus(env: Env): Promise<Status["storage"]> {
  const db = openDatabase(env);
  const status: Status["storage"] = { bytes: null, rows: {}, fault: null };
  try {
    const { results, meta } = await db.run(acrossTables(sql`count(*)`));
    status.rows = results[0] as Record<string, number>;
    status.bytes = meta.size_after;
    await db.batch([
      db.insert(verdicts).values({ key: "trial", findings: [{ value: 0, reason: " ".repeat(trialBytes) }] }),
      db.delete(verdicts).where(sql`key = 'trial'`),
    ]);
  } catch (error) {
    status.fault = describeError(error);
  }
  return status;
}
