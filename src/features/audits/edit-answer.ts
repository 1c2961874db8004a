import { type EditName, edits } from "../../core/audits/edits.ts";
import type { Original } from "../../core/audits/splices.ts";
import { append, type Outcome } from "../../core/audits/splices.ts";
import { unpack } from "../../core/problem.ts";
import type { CallContext } from "../../engine/context.ts";
import type { Env } from "../env.ts";
import { rolloutGroupFor } from "../ports.ts";

/** Gives the edited answer, or why the edit was rejected. Only an audit's edits are stored. */
export async function editAnswer(
  env: Env,
  name: EditName,
  original: Original,
  context: CallContext,
  auditId?: string,
): Promise<Outcome> {
  const edit = edits[name];
  if (original.answer === "") return { rejected: "The answer is empty." };
  if ("make" in edit) return { text: edit.make(original) };

  const twin = edit.partner && (await editAnswer(env, edit.partner, original, context, auditId));
  if (twin && "rejected" in twin) return { rejected: `It needs \`${edit.partner}\`, which was rejected.` };
  const partner = twin?.text.slice(append(original.answer, "").length);
  const request = { ...original, edit: name, partner, auditId };
  return unpack(await rolloutGroupFor(env, original.prompt).edit(request, context)).value;
}
