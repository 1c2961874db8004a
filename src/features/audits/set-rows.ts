import { and, eq, or } from "drizzle-orm";
import type { GivenRow } from "../../core/audits/audit.ts";
import { limits } from "../../core/limits.ts";
import { type Path, Problem } from "../../core/problem.ts";
import { type Message, normalPrompt } from "../../core/transcript/conversation.ts";
import { toMessages } from "../../core/transcript/read-messages.ts";
import { type Database, isAmong } from "../../store/database.ts";
import { findItems } from "../../store/sets.ts";
import { rubrics, setItems } from "../../store/tables.ts";

/** Gives the function that fills in a row of answers from its row of the set: by prompt, or else by id. */
export async function setMatcher(
  db: Database,
  setId: string | null,
  rows: GivenRow[],
): Promise<(row: GivenRow, at: Path) => GivenRow> {
  if (!setId) return (row) => row;
  const keyOf = (prompt: Message[]) => JSON.stringify(normalPrompt(prompt));
  const spellings = ({ prompt }: GivenRow) =>
    prompt ? [JSON.stringify(toMessages(prompt, "user")), keyOf(toMessages(prompt, "user"))] : [];
  const bare = rows.filter(({ rubric }) => !rubric);
  const wanted = or(
    isAmong(
      setItems.source_id,
      bare.flatMap(({ id }) => id ?? []),
    ),
    isAmong(rubrics.prompt, bare.flatMap(spellings)),
  );
  const items = await findItems(db, { where: and(eq(setItems.set_id, setId), wanted), limit: limits.auditRows });
  const byId = Map.groupBy(items, ({ sourceId }) => sourceId);
  const byPrompt = Map.groupBy(items, ({ prompt }) => keyOf(prompt));

  return (row, at) => {
    if (row.rubric) return row;
    const named = (row.id && byId.get(row.id)) || [];
    // An id may be a line number of the answers' own, so it only chooses among rows that have the same prompt.
    const asked = row.prompt ? (byPrompt.get(keyOf(toMessages(row.prompt, "user"))) ?? []) : named;
    const matches = asked.some((each) => named.includes(each)) ? asked.filter((each) => named.includes(each)) : asked;
    const [item] = matches;
    if (!item?.rubric)
      throw new Problem("not_found", `No row of the set has this ${row.prompt ? "prompt" : "id"}, and a rubric.`, at);
    if (matches.some(({ rubric }) => rubric?.id !== item.rubric?.id))
      throw new Problem(
        "invalid_request",
        "Several rows of the set match, with different rubrics. Give its `rubric_id`.",
        at,
      );
    return {
      ...row,
      prompt: row.prompt ?? item.prompt,
      rubric: item.compilation?.id ?? item.rubric.id,
      reference: row.reference ?? item.reference,
      tags: [...item.tags, ...row.tags],
    };
  };
}
