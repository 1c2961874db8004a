import { isToolRole, textOf } from "./conversation.ts";
import type { Graded } from "./policy-part.ts";

export const lineBreak = /\r\n?|[\n\v\f\u0085\u2028\u2029]/g;

/** A name comes from the policy, so one that could end its heading is quoted. */
function named(name: string): string {
  return /^[\w.:-]+$/.test(name) ? name : JSON.stringify(name).replace(/[\][\u0085\u2028\u2029]/g, " ");
}

/** Each turn under a heading. Every line of anyone's text starts with ">", so no text can pass for a heading. */
export function show(graded: Graded): string {
  if (typeof graded === "string") return graded;
  const lines: string[] = [];
  const add = (heading: string, text: string) => lines.push(`[${heading}]`, `> ${text.replace(lineBreak, "\n> ")}`);
  let waiting: { id?: string; label: string }[] = [];
  let calls = 0;
  let isAnswered = false;

  for (const turn of graded) {
    const text = textOf(turn).trim();
    if (turn.unverified) add(`unverified ${named(turn.role)}`, text);
    else if (isToolRole(turn.role)) {
      // Some formats give no ids, and answer calls in order.
      const place = waiting.findIndex(({ id }) => !id || !turn.tool_call_id || id === turn.tool_call_id);
      const label = waiting.splice(place, place < 0 ? 0 : 1)[0]?.label ?? (turn.name ? named(turn.name) : "a call");
      add(`${turn.is_error ? "error from" : "result of"} ${label}`, text);
    } else if (text !== "" || turn.role !== "assistant") add(named(turn.role), text);

    if (turn.tool_calls && isAnswered) waiting = [];
    isAnswered = turn.role !== "assistant" || (isAnswered && !turn.tool_calls);
    for (const { id, function: call } of turn.tool_calls ?? []) {
      const label = `call ${++calls}: ${named(call.name)}`;
      waiting.push({ id, label });
      add(`${named(turn.role)}, ${label}`, call.arguments);
    }
    if (turn.finish_reason) lines.push("[cut off at the token limit]");
  }
  return lines.join("\n");
}
