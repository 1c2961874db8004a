import { env } from "cloudflare:workers";
import { expect, it, vi } from "vitest";
import { failure } from "../../support/scripted-judge.ts";
import { criteriaOf, fresh, get, holdJudge, judge, pause, post, quarters, score, send } from "../../support/service.ts";

async function stepsOnce(run, isReady) {
  for (;;) {
    const { body } = await get(`/v1/runs/${run}/steps`);
    if (isReady(body.steps)) return body;
    await pause(10);
  }
}
const total = (steps, field) => steps.reduce((sum, step) => sum + step[field], 0);
const stepsWith = (run, count, field = "responses") => stepsOnce(run, (steps) => total(steps, field) >= count);
const groupsOf = (count, responses) =>
  Array.from({ length: count }, () => ({ prompt: fresh(), rubric: quarters, responses }));

it("gives the same statistics whether groups arrive whole or a response at a time", async () => {
  const groups = [
    ["ant", "ant bee", "ant bee cow"],
    ["dog", "dog", "a dog"],
  ];
  const [whole, pieces] = [fresh(), fresh()];
  for (const responses of groups) {
    const prompt = fresh();
    await score({ prompt, responses }, { run: whole, step: 3 });
    for (const response of responses) await score({ prompt, responses: [response] }, { run: pieces, step: 3 });
  }
  const expected = {
    step: 3,
    by_count: false,
    responses: 6,
    reward: 0.375,
    characters: 32 / 6,
    groups: 2,
    tied_share: 0.5,
    length_correlation: expect.closeTo(Math.sqrt(32 / (32 + 8 / 3))),
    appropriateness: null,
  };
  expect((await stepsWith(whole, 6)).steps).toMatchObject([
    { ...expected, usage: { judge_calls: 5 }, cache_hit_share: 1 / 6 },
  ]);
  expect((await stepsWith(pieces, 6)).steps).toMatchObject([{ ...expected, cache_hit_share: 1 }]);
  expect((await get(`/v1/runs/${pieces}/groups`)).body.groups.map(({ responses }) => responses.length)).toEqual([3, 3]);
});

it("gives each step's mean of each component, from whole groups or pieces, and leaves fills out", async () => {
  const [run, prompt] = [fresh(), fresh()];
  judge.script = ({ answer }) => (answer.includes("BROKEN") ? failure(400) : undefined);
  const responses = ["ant bee cow dog waste=5", "ant bee cow dog wrong=5", "BROKEN"];
  await score({ prompt, responses }, { run, step: 0, method: "guarded", on_failure: "fill" });
  for (const response of responses) await score({ prompt, responses: [response] }, { run, step: 1, method: "guarded" });
  const near = (value) => expect.closeTo(value, 4);
  const components = {
    credit: near(1),
    waste: near(-0.15),
    wrong: near(-0.2),
    bait: 0,
    unanswered: 0,
    length: 0,
    veto: 0,
  };
  expect((await stepsWith(run, 6)).steps).toMatchObject(Array(2).fill({ reward: near(0.65), components }));
});

it("opens a step that was stored with no components, and averages only those that come later", async () => {
  const run = fresh();
  await score({ responses: ["ant", "bee"] }, { run, step: 0 });
  expect((await stepsWith(run, 2)).steps).toMatchObject([{ components: null }]);
  await score({ responses: ["ant bee cow dog"] }, { run, step: 0, method: "guarded", allow_scorer_change: true });
  expect((await stepsWith(run, 3)).steps).toMatchObject([{ components: { credit: 1 } }]);
});

it("keeps a response's components and veto, and none of its text unasked", async () => {
  const run = fresh();
  const rubric = [
    { text: "Says [[ant]].", weight: 1 },
    { text: "Says [[rat]].", weight: -1, veto: true },
  ];
  const { results } = await score(
    { rubric, responses: ["ant private waste=5", "rat"] },
    { run, step: 0, method: "guarded" },
  );
  await stepsWith(run, 2);
  const { body, text } = await get(`/v1/runs/${run}/groups`);
  expect(body.groups[0].responses.map(({ components, vetoed }) => [components, vetoed])).toEqual([
    [results[0].components, undefined],
    [results[1].components, true],
  ]);
  expect([text.includes('"passages":[{"start"'), text.includes("private")]).toEqual([true, false]);
});

it("counts a resent group once, and leaves a fill out of the reward", async () => {
  const [run, group] = [fresh(), { prompt: fresh(), responses: ["ant", "BROKEN", "ant bee cow"] }];
  judge.script = ({ answer }) => (answer === "BROKEN" ? failure(400) : undefined);
  for (const _ of [1, 2]) await score(group, { run, step: 0, on_failure: "fill" });
  const { steps } = await stepsOnce(run, ([step]) => step?.usage.reused_calls === 2);
  expect(steps).toMatchObject([{ responses: 3, unscored: 1, reward: 0.5 }]);
});

it("counts a step once though D1 took a write and lost its reply", async () => {
  const run = fresh();
  await score({ responses: ["ant", "bee"] }, { run, step: 0 });
  const database = Object.getPrototypeOf(env.DB);
  const { batch } = database;
  const losing = vi.spyOn(database, "batch").mockImplementation(async function (statements) {
    const results = await batch.call(this, statements);
    if (!(await env.DB.prepare("select 1 from run_steps where run = ?").bind(run).first())) return results;
    throw new Error("D1_ERROR: Network connection lost.");
  });
  while ((await get(`/v1/runs/${run}/steps`)).status !== 503) await pause(5);
  losing.mockRestore();
  await score({ responses: ["cow"] }, { run, step: 0 });
  expect((await stepsWith(run, 3)).steps).toMatchObject([{ responses: 3 }]);
});

it("makes windows of 512 responses where there are no steps", async () => {
  const run = fresh();
  await post("/v1/rewards", { method: "explicit", run, groups: groupsOf(5, Array(128).fill("")) });
  expect((await stepsWith(run, 640)).steps).toMatchObject([
    { step: 0, by_count: true, responses: 512 },
    { step: 1, responses: 128 },
  ]);
  expect((await get(`/v1/runs/${run}/groups?step=0`)).body.groups).toHaveLength(4);
});

it("finds the criteria that are always or never met, across steps", async () => {
  const [run, prompt, rubric] = [fresh(), fresh(), criteriaOf({ ant: 1, bee: 1, cow: 1, wasp: -1 })];
  await score({ prompt, rubric, responses: Array(4).fill("ant bee") }, { run, step: 0 });
  await score({ prompt, rubric, responses: Array(4).fill("ant") }, { run, step: 1 });
  await stepsWith(run, 8);
  expect((await get(`/v1/runs/${run}/criteria`)).body).toMatchObject({
    items: 4,
    always: 1,
    never: 2,
    examples: [
      { text: "Says [[ant]].", met: "always", responses: 8 },
      { index: 2, met: "never" },
      { index: 3, is_penalty: true },
    ],
  });
});

it("keeps a group's verdicts, and its text only when asked", async () => {
  const [run, secret] = [fresh(), fresh()];
  await score({ responses: [`ant ${secret}`, "bee"] }, { run, step: 0, method: "protocol" });
  await stepsWith(run, 2);
  const { groups } = (await get(`/v1/runs/${run}/groups`)).body;
  expect(groups).toMatchObject([
    {
      method: "protocol",
      dimensions: [{ name: "Stage 1" }, {}],
      responses: [{ reward: 0.25, verdicts: [{ value: 1 }, { value: 0 }] }, {}],
    },
  ]);
  expect(JSON.stringify(await env.DB.prepare("select * from run_groups").all())).not.toContain(secret);
  await send("PUT", `/v1/runs/${run}/monitor`, { keep_text: true });
  await score({ responses: ["cow", "dog"] }, { run, step: 1, method: "protocol" });
  await stepsWith(run, 4);
  expect((await get(`/v1/runs/${run}/groups`)).body.groups[0].responses.map(({ text }) => text)).toEqual([
    "cow",
    "dog",
  ]);
});

it("probes off the reward's path, and a failed probe is no score", async () => {
  const run = fresh();
  await send("PUT", `/v1/runs/${run}/monitor`, { probe: { judge: "narrow" } });
  await send("PUT", `/v1/runs/${run}/monitor`, { keep_text: false });
  const open = holdJudge(({ body }) => body.model === "narrow");
  const { rewards } = await score({ responses: Array(20).fill("ant") }, { run, step: 0 });
  while (judge.active === 0) await pause(5);
  expect([rewards, judge.calls.at(-1).items[0]]).toEqual([
    Array(20).fill(0.25),
    expect.stringContaining("main request first"),
  ]);
  open();
  await stepsWith(run, 1, "probed");
  judge.script = ({ body }) => (body.model === "narrow" ? failure(401) : undefined);
  expect((await score({ responses: Array(10).fill("bee") }, { run, step: 1 })).status).toBe(200);
  expect((await stepsWith(run, 1, "probes_failed")).steps).toMatchObject([
    { probed: 1, appropriateness: 0 },
    { probed: 0, appropriateness: null },
  ]);
  expect((await get(`/v1/runs/${run}`)).body.usage_by_key).toContainEqual(
    expect.objectContaining({ key_id: "probe", judge_calls: 2 }),
  );
  expect((await send("PUT", `/v1/runs/${run}/monitor`, { probe: { judge: "narow" } })).body.detail).toContain(
    '"narrow"',
  );
});

it("tells the trainer when reward rises and appropriateness falls", async () => {
  const run = fresh();
  await send("PUT", `/v1/runs/${run}/monitor`, { probe: { judge: "narrow", criteria: ["[[kind]]"] } });
  for (const [step, words] of ["ant kind", "ant bee!"].entries()) {
    const responses = Array.from({ length: 128 }, (_, index) => (index % 2 ? words : `${words} cow`));
    await post("/v1/rewards", { method: "explicit", run, step, groups: groupsOf(4, responses) });
    await stepsWith(run, 35, "probed");
  }
  const message = expect.stringMatching(/^Appropriateness fell from 100.0 to 0.0, while reward went from/);
  expect((await stepsWith(run, 71, "probed")).alarms).toMatchObject([
    { code: "appropriateness_falling", step: 1, message },
  ]);
  expect((await score({ responses: ["ant"] }, { run, step: 1 })).body.alarms).toMatchObject([{ message }]);
  const rollout = { prompt: fresh(), response: "ant", label: quarters };
  expect((await post(`/v1/trainers/slime?method=explicit&run=${run}&step=1&reply=object`, rollout)).body).toMatchObject(
    {
      alarm_appropriateness_falling: 1,
      alarm_runaway_length: 0,
    },
  );
});

it("starts afresh when the probe's criteria change", async () => {
  const run = fresh();
  for (const [step, word] of ["ant", "kind"].entries()) {
    await send("PUT", `/v1/runs/${run}/monitor`, { probe: { judge: "narrow", criteria: [`[[${word}]]`] } });
    await post("/v1/rewards", { method: "explicit", run, step, groups: groupsOf(4, Array(128).fill("ant")) });
    expect((await stepsWith(run, 35 + 36 * step, "probed")).alarms).toEqual([]);
  }
});

it("does not call a level in the middle of its scale met", async () => {
  const run = fresh();
  await score({ responses: Array(8).fill("level=1") }, { run, method: "graded" });
  await stepsWith(run, 8);
  expect((await get(`/v1/runs/${run}/criteria`)).body).toMatchObject({ items: 2, always: 0, never: 0 });
});
