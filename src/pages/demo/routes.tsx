import { Hono } from "hono";
import { z } from "zod";
import { toProblem } from "../../api/errors.ts";
import type { EditName } from "../../core/audits/edits.ts";
import { catalogue, Problem } from "../../core/problem.ts";
import { domainSchema } from "../../core/rubric/domains.ts";
import { normalText } from "../../core/transcript/conversation.ts";
import { validate } from "../../core/validate.ts";
import type { Payer } from "../../engine/context.ts";
import { configOf } from "../../features/config.ts";
import { DemoAction, type Goal, needsWriting } from "../../features/demo/action.ts";
import { admitVisitor } from "../../features/demo/admission.ts";
import { type Example, examples } from "../../features/demo/examples.ts";
import { blankState, checkDraft, type DemoState, stateOf, stateOfExample } from "../../features/demo/state.ts";
import { adminKeyOf, withScope } from "../../features/keys/auth.ts";
import { seal, unseal } from "../../features/keys/seal.ts";
import type { Scope } from "../../store/tables.ts";
import { formOf, may, type PageContext, type PageEnv } from "../parts/context.ts";
import { page, streamedPage } from "../parts/layout.tsx";
import { Answers } from "./answers.tsx";
import { editLabels } from "./edits.tsx";
import { DemoForm } from "./form.tsx";
import { Introduction } from "./introduction.tsx";

const typed = z.string().overwrite(normalText);

const formSchema = z.object({
  question: typed.default(""),
  domain: domainSchema.default("general"),
  checklist: typed.default(""),
  "answer[]": z.array(typed).default([]),
  goal: z.enum(["rubric", "score", ...(Object.keys(editLabels) as EditName[])]).default("score"),
  /** The answer to edit, from 0. */
  target: z.coerce.number().int().default(0),
  earlier: z.string().default(""),
});

export const demoPages = new Hono<PageEnv>()
  .get("/", (c) => {
    const example: Example | undefined = new Map(Object.entries(examples)).get(c.req.query("example") ?? "headache");
    const state = example ? stateOfExample(example) : blankState();
    return page(c, "Demo", [<Introduction state={state} />, <DemoForm c={c} state={state} />]);
  })
  .post("/", takeTurn);

async function takeTurn(c: PageContext): Promise<Response> {
  const adminKey = adminKeyOf(c.env);
  const {
    goal: wanted,
    target,
    earlier,
    "answer[]": answers,
    ...draft
  } = validate(formSchema, await formOf(c), "invalid_request");
  const state = stateOf(
    { ...draft, answers: answers.filter(Boolean) },
    await unseal<DemoState>("demo", earlier, adminKey),
  );
  const outcome = async (problem?: Problem) => (
    <DemoForm
      c={c}
      state={state}
      sealed={await seal("demo", state, adminKey)}
      trouble={problem && explain(c, problem)}
    />
  );

  let goal: Goal;
  let payer: Payer;
  try {
    checkDraft(state);
    goal = goalOf(wanted, answers[target], state);
    payer = await payerOf(c, needsWriting(state, goal) ? ["score", "write"] : ["score"]);
  } catch (error) {
    const problem = toProblem(error);
    c.status(catalogue[problem.code].status);
    return page(c, "Demo", [<Introduction state={state} brief />, await outcome(problem)]);
  }
  return streamedPage(c, "Demo", async (show) => {
    await show([
      <Introduction state={state} brief />,
      <div class="stack waiting">
        <Answers state={state} />
      </div>,
    ]);
    const turn = new DemoAction(c.env, state, payer, (step) =>
      show(
        <p class="step" role="status">
          {step}
        </p>,
      ),
    );
    await show(
      await turn.reach(goal).then(
        () => outcome(),
        (error) => outcome(toProblem(error)),
      ),
    );
  });
}

function goalOf(wanted: z.infer<typeof formSchema>["goal"], target: string | undefined, { answers }: DemoState): Goal {
  if (wanted === "rubric") return wanted;
  if (answers.length === 0) throw new Problem("invalid_request", "Write at least one answer to score.");
  if (wanted === "score") return wanted;
  if (!target) throw new Problem("invalid_request", "Choose the answer to edit.");
  return { edit: wanted, original: target };
}

/** A key pays for what its scopes allow. Anyone else is a visitor, if the demo is open to them. */
async function payerOf(c: PageContext, scopes: Scope[]): Promise<Payer> {
  const { apiKey } = c.var;
  const lacking = scopes.find((scope) => !may(c, scope));
  if (apiKey && !lacking) return { keyId: apiKey.id };
  if (apiKey && lacking && !configOf(c.env).demo) withScope(apiKey, lacking);
  return admitVisitor(c.env, c.req.header("cf-connecting-ip") ?? "");
}

/** A fault of the judge may quote the owner's account or address, so visitors get only its title. */
function explain(c: PageContext, { code, message }: Problem): string {
  if (code === "budget_spent")
    return "Today's budget for visitors is spent. Come back after midnight UTC, or run Rubricate yourself.";
  const { status, title } = catalogue[code];
  return status < 500 || c.var.apiKey ? message : `${title}. Try again, or tell the owner of this site.`;
}
