import { z } from "zod";
import { Problem } from "../../core/problem.ts";
import { type Domain, domains } from "../../core/rubric/domains.ts";
import { readRubric } from "../../core/rubric/read-rubric.ts";
import { type Category, type Checklist, categories } from "../../core/rubric/rubric.ts";
import type { Message } from "../../core/transcript/conversation.ts";
import { imagesOf, textOf } from "../../core/transcript/conversation.ts";
import type { ModelClient } from "../../llm/client.ts";
import { enclose, encloseConversation } from "../../llm/enclose.ts";
import { objectSchema } from "../../llm/json-reply.ts";
import type { Reading } from "../../llm/reading.ts";
import { languageComplaint, write } from "./write.ts";

export interface ChecklistRequest {
  prompt: Message[];
  reference?: string;
  domain: Domain;
}

const fewest = 7;
const most = 20;
const weightRanges: Record<Category, [number, number]> = {
  essential: [5, 5],
  important: [3, 4],
  optional: [1, 2],
  pitfall: [-2, -1],
};

const schema = objectSchema({
  criteria: {
    type: "array",
    minItems: fewest,
    maxItems: most,
    items: objectSchema({
      title: { type: "string" },
      description: { type: "string" },
      category: { type: "string", enum: categories },
      weight: { type: "integer", enum: [5, 4, 3, 2, 1, -1, -2] },
    }),
  },
});

const shape = z.object({
  criteria: z.array(
    z.object({
      title: z.string().trim().max(200),
      description: z.string().trim().min(1).max(2000),
      category: z.string().toLowerCase().pipe(z.enum(categories)),
      weight: z.number(),
    }),
  ),
});

export function checklistInstructions({ domain, reference }: ChecklistRequest): string {
  const { expert, checklist } = domains[domain];
  return [
    `You are ${expert}. Write the checklist by which answers to the prompt will be marked. Do not answer the prompt.`,
    `Give ${fewest} to ${most} different items, more for a harder prompt. Between them, cover ${checklist}.`,
    reference ? "Take the facts from the reference answer, but allow for other good ways of answering." : "",
    "Each description is one sentence on one thing, specific to this prompt. A marker who knows nothing else must be able to call it true or false of an answer, so state the facts that it needs.",
    "Items differ in importance. Categories and weights: essential (5), without which the answer fails; important (3 or 4); optional (1 or 2); pitfall (-1 or -2), a likely mistake.",
    'Word a pitfall as the mistake itself ("Claims that…", "Advises…"), never as avoiding it.',
    "Write titles and descriptions in the language of the prompt.",
    'Reply with JSON only: {"criteria":[{"title":…,"description":…,"category":…,"weight":…}]}',
  ]
    .filter(Boolean)
    .join("\n");
}

export async function generateChecklist(
  client: ModelClient,
  request: ChecklistRequest,
): Promise<{ checklist: Checklist; attempts: number }> {
  const written = await write(client, {
    instructions: checklistInstructions(request),
    material: [
      encloseConversation(request.prompt),
      imagesOf(request.prompt),
      ...(request.reference ? [enclose("reference", request.reference)] : []),
    ],
    schema,
    shape,
    replyTokens: 3000,
    review: (draft) => review(draft, request),
  });
  if ("value" in written) return { checklist: written.value, attempts: written.replies };
  throw new Problem("generation_failed", `${client.model.model} wrote no usable checklist. ${written.complaint}`);
}

function review(draft: z.infer<typeof shape>, { prompt }: ChecklistRequest): Reading<Checklist> {
  const distinct = [...new Map(draft.criteria.map((item) => [item.description.toLowerCase(), item])).values()];
  const complaints = [
    (distinct.length < fewest || distinct.length > most) &&
      `It has ${distinct.length} different items; it needs ${fewest} to ${most}.`,
    !distinct.some(({ category }) => category === "essential" || category === "important") &&
      "It needs an essential or important item.",
    languageComplaint(textOf(prompt.at(-1)), distinct.map(({ description }) => description).join(" ")),
  ].filter(Boolean);
  if (complaints.length > 0) return { complaint: complaints.join(" ") };

  // Where the two disagree the category wins: it is the plainer statement of what was meant.
  const criteria = distinct.map((item) => {
    const [low, high] = weightRanges[item.category];
    return { ...item, weight: Math.min(high, Math.max(low, item.weight)) };
  });
  try {
    const { criteria: read, weighting } = readRubric(criteria, []);
    return { value: { criteria: read, weighting } };
  } catch (error) {
    if (error instanceof Problem) return { complaint: error.message };
    throw error;
  }
}
