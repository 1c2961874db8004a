import { type Path, Problem } from "../problem.ts";
import { chatTemplates } from "./chat-templates.ts";
import type { Message } from "./conversation.ts";
import { readFlat, toMessage } from "./flat-text.ts";

const anyTemplateToken = /<[|｜][^\s<>]{1,64}[|｜]?>|\[\/?INST\]/;
const beginning = /^(?:<\|begin_of_text\|>|<bos>|<s>|<｜begin▁of▁sentence｜>|\uFFFD){1,8}/;

/** The conversation in a templated prompt. Text with no template tokens is one user message. */
export function readTemplated(prompt: string, at: Path): Message[] {
  // The first opener is the template's own; a later one of another family is a user's text.
  const [markers] = Object.values(chatTemplates)
    .map((markers) => ({ markers, first: prompt.search(markers[0].opening) }))
    .filter(({ first }) => first >= 0)
    .sort((a, b) => a.first - b.first)
    .map(({ markers }) => markers);
  if (!markers && !anyTemplateToken.test(prompt)) return [{ role: "user", content: prompt }];

  const turns = markers ? readFlat(prompt.replace(beginning, ""), "system", markers) : [];
  // The last turn is the one that the policy continues.
  if (turns.pop()?.role !== "assistant" || !turns.some(({ role }) => role === "user")) {
    const known = Object.keys(chatTemplates).join(", ");
    const advice = 'Put the original messages in the label: {"prompt": […], "rubric": …}.';
    throw new Problem(
      "template_unclear",
      `The prompt is not a ${known} conversation that ends by opening the assistant's turn. ${advice}`,
      at,
    );
  }
  return turns
    .filter(({ channel }) => channel !== "analysis")
    .map(toMessage)
    .filter(({ content, tool_calls }) => content !== "" || tool_calls);
}

/** Long enough that a chance match is out of the question, and shorter than any turn opener with its context. */
const anchorLength = 16;

/** What the policy wrote, from OpenRLHF's prompt + response. A long prompt is cut from the left there, and whole in `prompt`. */
export function responseIn(query: string, prompt: string, at: Path): string {
  const text = query.replace(beginning, "");
  const whole = prompt.replace(beginning, "");
  if (whole !== "" && text.startsWith(whole)) return text.slice(whole.length);

  const overlap = longestOverlap(prompt, text);
  if (overlap >= anchorLength) return text.slice(overlap);
  const advice = "`query` must start with its prompt, or with the end of it; otherwise the prompt might be graded.";
  throw new Problem("template_unclear", `The response cannot be told from the prompt. ${advice}`, at);
}

/** The length of the longest end of `before` that starts `after`, in linear time (Knuth–Morris–Pratt). */
function longestOverlap(before: string, after: string): number {
  const start = after.slice(0, before.length);
  const borders = new Int32Array(start.length + 1);
  const extend = (matched: number, character: string | undefined) => {
    let length = matched;
    while (length > 0 && start[length] !== character) length = borders[length] as number;
    return start[length] === character ? length + 1 : 0;
  };
  for (let index = 1; index < start.length; index++)
    borders[index + 1] = extend(borders[index] as number, start[index]);
  let matched = 0;
  for (let index = 0; index < before.length; index++) matched = extend(matched, before[index]);
  return matched;
}
