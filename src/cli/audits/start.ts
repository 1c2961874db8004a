import type { Body, Rubricate } from "../../client/index.ts";
import { batchesOf } from "../rows/upload.ts";
import { plain } from "../terminal/output.ts";
import type { Audit } from "./follow.ts";
import type { Source } from "./rows.ts";

/** Sends the rows and starts the audit. A bad row is named, the rest go on, and the exit code is 1. */
export async function startAudit(
  client: Rubricate,
  request: Body<"openAudit">,
  sources: AsyncIterable<Source>,
): Promise<Audit> {
  const { id } = await client.openAudit(request);
  let sent = 0;
  let accepted = 0;
  try {
    for await (const batch of batchesOf(soundRows(sources))) {
      const rows = batch.map(({ place, row }) => ({ ...row, id: row.id ?? place }));
      const { rejected } = await client.putAuditRows(id, { start: sent, rows });
      for (const { position, detail } of rejected)
        reject(batch[position - sent]?.place, detail.replace(/^rows\[\d+\]\./, ""));
      sent += batch.length;
      accepted += batch.length - rejected.length;
    }
    if (accepted === 0) throw new Error("No row has an answer that can be audited.");
    return await client.startAudit(id);
  } catch (error) {
    await client.deleteAudit(id).catch(() => undefined);
    throw error;
  }
}

async function* soundRows(sources: AsyncIterable<Source>): AsyncGenerator<Extract<Source, { row: unknown }>> {
  for await (const source of sources) {
    if ("error" in source) reject(source.place, source.error);
    else yield source;
  }
}

function reject(place: string | undefined, why: string): void {
  console.error(plain(`${place}: ${why}`));
  process.exitCode = 1;
}
