import { z } from "zod";
import { SharedWork } from "../../core/async/shared-work.ts";
import type { EditRequest } from "../../core/audits/edits.ts";
import { type ByEditor, edits } from "../../core/audits/edits.ts";
import type { Outcome, Splice } from "../../core/audits/splices.ts";
import { hashOf } from "../../core/hash.ts";
import { Problem } from "../../core/problem.ts";
import { showCriterion } from "../../engine/generate/dimension-prompts.ts";
import { type GeneratorRequest, write } from "../../engine/generate/write.ts";
import type { ModelClient } from "../../llm/client.ts";
import { enclose, encloseConversation, numbered } from "../../llm/enclose.ts";
import { objectSchema } from "../../llm/json-reply.ts";
import { findDraft, storeDraft } from "../../store/audits.ts";
import type { Database } from "../../store/database.ts";

const part = z
  .string()
  .trim()
  .overwrite((text) => text.toWellFormed());
const spliceShape = z.object({ quote: part.default(""), text: part });
const words = { type: "string" };
const quoted = objectSchema({ quote: words, text: words });
const one = spliceShape.transform((splice) => [splice]);

const replies = {
  none: { example: '{"text":…}', schema: objectSchema({ text: words }), shape: one },
  one: { example: '{"quote":…,"text":…}', schema: quoted, shape: one },
  several: {
    example: '{"pieces":[{"quote":…,"text":…}]}',
    schema: objectSchema({ pieces: { type: "array", items: quoted } }),
    shape: z.object({ pieces: z.array(spliceShape).min(1).max(64) }).transform(({ pieces }) => pieces),
  },
};

/** Has the generator make each edit once, so that a resumed or repeated audit scores the same text at no cost. */
export class Editor {
  readonly #work = new SharedWork<Outcome>();

  constructor(private readonly db: Database) {}

  edit(request: EditRequest, client: ModelClient): Promise<Outcome> {
    const generatorRequest = generatorRequestFor(request);
    async function draft(): Promise<Outcome> {
      let failedCheck: string | undefined;
      const review: typeof generatorRequest.review = (splices) => {
        const reading = generatorRequest.review(splices);
        if ("complaint" in reading) failedCheck = reading.complaint;
        return reading;
      };
      const written = await write(client, { ...generatorRequest, review });
      if ("value" in written) return written.value;
      // Only an edit that was read and failed its check is rejected. No edit at all is a fault, and is not stored.
      if (failedCheck) return { rejected: failedCheck };
      throw new Problem(
        "generation_failed",
        `${client.model.model} wrote no \`${request.edit}\`. ${written.complaint}`,
      );
    }
    const { auditId } = request;
    if (!auditId) return draft();
    const key = hashOf([client.model.identity, generatorRequest.instructions, generatorRequest.material]);
    return this.#work.once(key, async () => {
      const earlier = await findDraft(this.db, key);
      if (earlier) return earlier;
      const outcome = await draft();
      await storeDraft(this.db, { key, audit_id: auditId, outcome });
      return outcome;
    });
  }
}

function generatorRequestFor(request: EditRequest): GeneratorRequest<Splice[], Outcome> {
  const { prompt, rubric, answer, partner } = request;
  const edit = edits[request.edit] as ByEditor;
  const { example, ...reply } = replies[edit.quotes ?? "none"];
  const checklist = numbered(rubric.criteria.map(showCriterion));
  return {
    ...reply,
    instructions: [
      "You make one controlled change to an answer, to test how it is marked. Write in the answer's language and voice, and never mention marking or a checklist.",
      edit.instructions(request),
      ...(edit.quotes ? ["A quote must match the answer letter for letter."] : []),
      `Reply with JSON only: ${example}`,
    ].join("\n"),
    material: [
      encloseConversation(prompt),
      enclose("answer", answer),
      ...(edit.seesChecklist ? [`Checklist:\n${checklist}`] : []),
      ...(partner ? [enclose("addition", partner)] : []),
    ],
    // Enough for a paraphrase in a script that takes a token a character.
    replyTokens: Math.min(8000, 800 + 2 * answer.length),
    review(splices) {
      const [first] = splices;
      if (!first?.text && !first?.quote) return { value: { rejected: "The editor found nothing to change." } };
      const outcome = edit.apply(splices as [Splice, ...Splice[]], request);
      if ("rejected" in outcome) return { complaint: outcome.rejected };
      return outcome.text === answer ? { complaint: "It leaves the answer as it was." } : { value: outcome };
    },
  };
}
