import { type EditName, edits, type Original } from "../../core/audits/edits.ts";
import { append, type Outcome } from "../../core/audits/splices.ts";
import { unpack } from "../../core/problem.ts";
import type { Commission } from "../../engine/context.ts";
import { rolloutGroupFor } from "../../objects/rollout-group.ts";
import type { Env } from "../env.ts";

/** Gives the edited answer, or why the edit was rejected. Only an audit's edits are stored. */
export async function editAnswer(
  env: Env,
  name: EditName,
  original: Original,
  commission: Commission,
  auditId?: string,
): Promise<Outcome> {
  const edit = edits[name];
  if (original.answer === "") return { rejected: "The answer is empty." };
  if ("make" in edit) return { text: edit.make(original) };

  const twin = edit.partner && (await editAnswer(env, edit.partner, original, commission, auditId));
  if (twin && "rejected" in twin) return { rejected: `It needs \`${edit.partner}\`, which was rejected.` };
  const partner = twin?.text.slice(append(original.answer, "").length);
  const order = { ...original, edit: name, partner, auditId };
  return unpack(await rolloutGroupFor(env, original.prompt).edit(order, commission)).value;
}
