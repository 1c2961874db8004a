import type { Body, Rubricate } from "../../client/index.ts";
import { limits } from "../../core/limits.ts";
import { plain } from "../terminal/output.ts";
import type { Audit } from "./follow.ts";
import type { Source } from "./rows.ts";

const batchCharacters = 1_000_000;

/** Sends the rows and starts the audit. A bad row is named, the rest go on, and the exit code is 1. */
export async function startAudit(
  client: Rubricate,
  request: Body<"openAudit">,
  sources: AsyncIterable<Source>,
): Promise<Audit> {
  const { id } = await client.openAudit(request);
  let sent = 0;
  let accepted = 0;
  let characters = 0;
  const batch: Extract<Source, { row: unknown }>[] = [];

  async function send(): Promise<void> {
    const some = batch.splice(0);
    const rows = some.map(({ place, row }) => ({ ...row, id: row.id ?? place }));
    const { rejected } = await client.putAuditRows(id, { start: sent, rows });
    for (const { position, detail } of rejected)
      reject(some[position - sent]?.place, detail.replace(/^rows\[\d+\]\./, ""));
    sent += some.length;
    accepted += some.length - rejected.length;
    characters = 0;
  }

  try {
    for await (const source of sources) {
      if ("error" in source) reject(source.place, source.error);
      else {
        batch.push(source);
        characters += JSON.stringify(source.row).length;
      }
      if (characters >= batchCharacters || batch.length === limits.rowsPerRequest) await send();
    }
    if (batch.length > 0) await send();
    if (accepted === 0) throw new Error("No row has an answer that can be audited.");
    return await client.startAudit(id);
  } catch (error) {
    await client.deleteAudit(id).catch(() => undefined);
    throw error;
  }
}

function reject(place: string | undefined, why: string): void {
  console.error(plain(`${place}: ${why}`));
  process.exitCode = 1;
}
