import { abortAllDurableObjects } from "cloudflare:test";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { draftDefects } from "../../../src/core/rubric/partition.ts";
import { seeded } from "../../support/property.ts";
import { draftOf, failure, keyed } from "../../support/scripted-judge.ts";
import { criteriaOf, fresh, get, holdJudge, judge, pause, post, score } from "../../support/service.ts";

const checklist = criteriaOf({ ant: 4, bee: 3, cow: -2, dog: 1 });
const protocol = { method: "protocol" };

async function compile(options = {}, rubric = checklist) {
  const { id } = (await post("/v1/rubrics", { prompt: fresh(), rubric })).body;
  return (await post(`/v1/rubrics/${id}/compile`, options)).body;
}

function script(replies) {
  judge.script = (call) => {
    const reply = replies[call.kind];
    return Array.isArray(reply) ? reply[judge.callsFor(call.kind).length - 1] : reply;
  };
}

describe("on first use", () => {
  it("64 racing requests make one generator call, and a restart makes none", async () => {
    const prompt = fresh();
    judge.script = ({ kind }) => (kind === "draft" ? pause(100) : undefined);
    const send = (index) => score({ prompt, rubric: checklist, responses: [`ant ${index}`] }, protocol);
    const replies = await Promise.all(Array.from({ length: 64 }, (_, index) => send(index)));
    await abortAllDurableObjects();
    replies.push(await send(64));
    expect(judge.callsFor("draft")).toHaveLength(1);
    expect(new Set(replies.map(({ compilation_id, rewards }) => `${compilation_id} ${rewards}`)).size).toBe(1);
    expect(replies[0].rewards).toEqual([0.4]);
  });

  it("outlives a request that times out", async () => {
    const group = { prompt: fresh(), rubric: checklist, responses: ["ant"] };
    const open = holdJudge();
    expect((await score(group, { ...protocol, deadline_s: 0.05 })).status).toBe(504);
    open();
    while (judge.callsFor("verdicts").length === 0) await pause(5);
    expect((await score(group, protocol)).rewards).toEqual([0.4]);
    expect(judge.callsFor("draft")).toHaveLength(1);
  });

  it("is an error with its cause, never a stand-in", async () => {
    script({ draft: draftOf([[1, 2, 3, 4]]) });
    const group = { prompt: fresh(), rubric: checklist, responses: ["ant"] };
    await score(group, protocol);
    const { body } = await score(group, protocol);
    expect(body).toMatchObject({ code: "compilation_failed", detail: expect.stringContaining("from 2 to 3") });
    expect(judge.calls.map(({ kind }) => kind)).toEqual(["draft", "draft", "draft"]);
    judge.script = () => failure(503);
    expect((await score({ rubric: checklist, responses: ["ant"] }, protocol)).body).toMatchObject({
      code: "generator_unavailable",
      retryable: true,
    });
  });

  it("refuses a checklist of penalties alone before any call", async () => {
    expect((await score({ rubric: criteriaOf({ cow: -1 }), responses: ["a"] }, protocol)).status).toBe(422);
    expect(judge.calls).toEqual([]);
  });
});

describe("a flawed draft", () => {
  it("is retried with what was wrong", async () => {
    const blank = draftOf([[1, 2], [3]]);
    blank.dimensions[0].failure_clause = "";
    script({
      draft: [
        blank,
        draftOf([
          [1, 3],
          [2, 4],
        ]),
      ],
    });
    const { compilation, dimensions } = await compile({ domain: "science" });
    const complaint = judge.calls[1].body.messages.at(-1).content;
    for (const part of [
      "No dimension holds criterion 4",
      "Dimension 2 needs a criterion that asks",
      "Dimension 1 needs a name",
    ])
      expect(complaint).toContain(part);
    expect(compilation.origin).toMatchObject({ attempts: 2, repairs: [], domain: "science", generator: "scripted" });
    expect(dimensions.map(({ criteria }) => criteria)).toEqual([
      [0, 2],
      [1, 3],
    ]);
  });

  it("is repaired: orphans are placed by meaning and written in, and it is all recorded", async () => {
    script({ draft: draftOf([[1, 9], [2, 1], [3]]), placement: keyed([1, 1]) });
    const { id, dimensions } = await compile();
    expect(dimensions.map(({ criteria }) => criteria)).toEqual([[0, 2, 3], [1]]);
    expect(dimensions.map(({ description }) => description)).toEqual([
      expect.stringContaining("[[dog]]"),
      "Covers 2 and 1.",
    ]);
    expect((await get(`/v1/rubrics/${id}`)).body.compilation.origin.repairs).toEqual([
      { kind: "unknown_criterion_dropped", dimension: "Stage 1" },
      { kind: "duplicate_dropped", dimension: "Stage 2", criterion: 0 },
      { kind: "dimension_dissolved", dimension: "Stage 3" },
      { kind: "orphan_placed", dimension: "Stage 1", criterion: 2 },
      { kind: "orphan_placed", dimension: "Stage 1", criterion: 3 },
      { kind: "description_rewritten", dimension: "Stage 1" },
    ]);
  });

  it("is refused if an orphan cannot be written in", async () => {
    script({ draft: draftOf([[1], [2, 3]]), rewrite: "No." });
    expect((await compile()).code).toBe("compilation_failed");
  });

  it("always ends as a valid partition or a clear refusal", async () => {
    const members = fc.array(
      fc.oneof({ weight: 9, arbitrary: fc.integer({ min: 0, max: 9 }) }, fc.constantFrom(1.5, -1, "2")),
      { maxLength: 4 },
    );
    const draft = fc.oneof(
      { weight: 5, arbitrary: fc.array(members, { maxLength: 8, size: "max" }).map((groups) => draftOf(groups)) },
      fc.json(),
    );
    const weights = fc.array(fc.integer({ min: -2, max: 5 }), { maxLength: 8, size: "max" });
    const outcomes = new Set();
    const property = fc.asyncProperty(weights, draft, async (others, reply) => {
      script({ draft: reply });
      const made = await compile(
        {},
        [1, ...others].map((weight, index) => ({ text: `Says [[w${index}]].`, weight })),
      );
      outcomes.add(made.code ?? "compiled");
      if (!made.code) expect(draftDefects(made.dimensions, made.criteria)).toEqual([]);
    });
    await fc.assert(property, { ...seeded, numRuns: 60 });
    expect(outcomes).toEqual(new Set(["compiled", "compilation_failed"]));
  });
});

it("makes one dimension where only one criterion is positive", async () => {
  script({ draft: draftOf([[1], [2]]) });
  expect((await compile({}, criteriaOf({ ant: 1, cow: -1 }))).dimensions).toMatchObject([{ criteria: [0, 1] }]);
});

it("checks coverage when asked, rewrites once, and then refuses", async () => {
  const missing = keyed([true, true, true, false]);
  script({ coverage: [missing] });
  expect((await compile({ check_coverage: true })).compilation.origin).toMatchObject({
    coverage_checked: true,
    repairs: [{ kind: "description_rewritten", dimension: "Stage 2" }],
  });
  script({ coverage: missing });
  expect((await compile({ check_coverage: true })).detail).toContain("No description covers criterion 3");
});

it("keeps a rubric's first compilation as its default when another is made", async () => {
  const first = await compile();
  script({
    draft: draftOf([
      [1, 3],
      [2, 4],
    ]),
  });
  const path = `/v1/rubrics/${first.id}`;
  expect((await post(`${path}/compile`)).body).toMatchObject({
    compilation: first.compilation,
    usage: { generator_calls: 0 },
  });
  const second = (await post(`${path}/compile`, { again: true })).body;
  expect(second.compilation.id).not.toBe(first.compilation.id);
  expect((await get(path)).body.dimensions).toEqual(first.dimensions);
  expect((await get(`/v1/rubrics/${second.compilation.id}`)).body.dimensions).toEqual(second.dimensions);
});
