import { readMigrationFiles } from "drizzle-orm/migrator";
import type { Miniflare, WorkerOptions } from "miniflare";

const host = "migrator.invalid";

/** Keeps the table that Drizzle's own migrator does. It reads nothing from the request. */
const script = `export default {
  async fetch(_, { DB, MIGRATIONS }) {
    await DB.exec("CREATE TABLE IF NOT EXISTS __drizzle_migrations (id SERIAL PRIMARY KEY, hash text NOT NULL, created_at numeric)");
    const last = await DB.prepare("SELECT max(created_at) AS last FROM __drizzle_migrations").first("last");
    const note = DB.prepare("INSERT INTO __drizzle_migrations (hash, created_at) VALUES (?, ?)");
    const due = MIGRATIONS.filter(({ folderMillis }) => folderMillis > last).flatMap(({ sql, hash, folderMillis }) =>
      [...sql.map((each) => DB.prepare(each)), note.bind(hash, folderMillis)]);
    if (due.length > 0) await DB.batch(due);
    return new Response();
  },
};`;

/** Migrates from inside the runtime. Miniflare's proxy to D1 starts a thread, which is half of a service's start. */
export function migratorOf(migrationsFolder: string, d1Databases: Record<string, string>): WorkerOptions {
  return {
    name: "migrator",
    routes: [`${host}/*`],
    modules: [{ type: "ESModule", path: "migrator.js", contents: script }],
    compatibilityDate: "2026-04-26",
    bindings: { MIGRATIONS: readMigrationFiles({ migrationsFolder }).map((each) => ({ ...each })) },
    d1Databases,
  };
}

export async function migrate(miniflare: Miniflare): Promise<void> {
  const response = await miniflare.dispatchFetch(`http://${host}/`);
  if (!response.ok) throw new Error(`The database could not be migrated. ${await response.text()}`);
}
