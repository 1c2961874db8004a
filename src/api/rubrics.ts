import { z } from "zod";
import { deadlineSchema, givenRubric, subjectFields } from "../core/rewards/request.ts";
import { domainSchema } from "../core/rubric/domains.ts";
import { chatText, readPrompt } from "../core/transcript/read-messages.ts";
import { totalUsage, usageSchema } from "../core/usage.ts";
import type { CallContext } from "../engine/context.ts";
import { readRubricTask } from "../engine/read-groups.ts";
import { compileRubric, generateRubric, generatorWarnings } from "../features/rubrics/generate.ts";
import { rubricViewSchema, viewOf } from "../features/rubrics/view.ts";
import { storeIn } from "../store/engine-store.ts";
import { listRubrics, requireRubric, storeRubrics } from "../store/rubrics.ts";
import { route } from "./route.ts";

const writingFields = {
  domain: domainSchema.default("general"),
  check_coverage: z
    .boolean()
    .default(false)
    .describe("Has the generator confirm that each description covers its criteria."),
  deadline_s: deadlineSchema,
};

const madeSchema = z.object({ ...rubricViewSchema.shape, usage: usageSchema, warnings: z.array(z.string()) });

function contextFor(keyId: string, deadlineSeconds: number): CallContext {
  return { payer: { keyId }, priority: "reward", deadline: Date.now() + deadlineSeconds * 1000 };
}

export const routes = {
  createRubric: route({
    method: "post",
    path: "/v1/rubrics",
    scope: "write",
    summary: "Store a rubric, and get its id",
    body: z.strictObject({ prompt: subjectFields.prompt, rubric: givenRubric }),
    reply: rubricViewSchema,
    async handle({ db, body }) {
      const { rubric, compilation } = await readRubricTask(storeIn(db), body);
      await storeRubrics(db, [{ rubric, compilation, provisional: false }]);
      return viewOf(await requireRubric(db, compilation?.id ?? rubric.id));
    },
  }),

  generateRubric: route({
    method: "post",
    path: "/v1/rubrics/generate",
    scope: "write",
    summary: "Write a checklist for a prompt",
    body: z.strictObject({
      prompt: chatText,
      reference: subjectFields.reference.describe("A good answer, to take the facts from."),
      compile: z.boolean().default(false).describe("Also groups it into dimensions."),
      ...writingFields,
    }),
    reply: madeSchema,
    async handle({ env, keyId, body }) {
      const context = contextFor(keyId, body.deadline_s);
      const request = {
        prompt: readPrompt(body.prompt, ["prompt"]),
        reference: body.reference?.trim() || undefined,
        domain: body.domain,
      };
      const written = await generateRubric(env, request, context);
      const compiled = body.compile ? await compileRubric(env, written.value, body, context) : undefined;
      const usage = totalUsage([written.usage, ...(compiled ? [compiled.usage] : [])]);
      return { ...viewOf((compiled ?? written).value), usage, warnings: generatorWarnings(env) };
    },
  }),

  compileRubric: route({
    method: "post",
    path: "/v1/rubrics/{id}/compile",
    scope: "write",
    summary: "Group a rubric's criteria into dimensions, unless that is already done",
    body: z.strictObject({
      again: z
        .boolean()
        .default(false)
        .describe("Makes another compilation, with its own id. The first stays the default."),
      ...writingFields,
    }),
    reply: madeSchema,
    async handle({ env, db, keyId, id, body }) {
      const context = contextFor(keyId, body.deadline_s);
      const { value, usage } = await compileRubric(env, await requireRubric(db, id), body, context);
      return { ...viewOf(value), usage, warnings: generatorWarnings(env) };
    },
  }),

  getRubric: route({
    method: "get",
    path: "/v1/rubrics/{id}",
    scope: "read",
    summary: "Read a rubric, by its id or a compilation's",
    reply: rubricViewSchema,
    handle: async ({ db, id }) => viewOf(await requireRubric(db, id)),
  }),

  listRubrics: route({
    method: "get",
    path: "/v1/rubrics",
    scope: "read",
    summary: "List rubrics, oldest first",
    query: z.strictObject({
      after: z.string().optional().describe("The `next` of the page before."),
      limit: z.int().min(1).max(100).default(50),
    }),
    reply: z.object({ rubrics: z.array(rubricViewSchema), next: z.string().nullable() }),
    async handle({ db, query: { after, limit } }) {
      const found = await listRubrics(db, after, limit + 1);
      const rubrics = found.slice(0, limit).map(viewOf);
      return { rubrics, next: found.length > limit ? (rubrics.at(-1)?.id ?? null) : null };
    },
  }),
};
