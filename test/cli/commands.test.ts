import { expect, it } from "vitest";
import { animals, localSetup } from "../support/local.ts";
import { failure, keyed, unfaulted } from "../support/scripted-judge.ts";

const group = { id: "g1", prompt: "Name animals.", rubric: animals, responses: ["ant bee \u001b[2J", "cow"] };

it("scores a file with no service running, then rescores and selects from it", async () => {
  const { judge, run, write, start } = await localSetup();
  const file = write("groups.jsonl", [group]);
  const table = await run(["score", file, "--method", "explicit"]);
  expect(table.stdout).toMatch(/0\.500.*0\.707.*1 1 0 0.*ant bee/);
  expect(table.stdout).not.toContain("\u001b");
  expect(table).toMatchObject({ code: 0, stderr: expect.stringContaining("Scored 2/2") });

  await start();
  const scored = await run(["score", file, "--method", "explicit", "--json"]);
  expect(scored.rows()).toMatchObject([{ line: 1, id: "g1", rewards: [0.5, 0.25] }]);
  const options = JSON.stringify({ advantage: "mean" });
  const rescored = await run([
    "rescore",
    write("scored.jsonl", scored.stdout),
    "--method",
    "explicit",
    "--options",
    options,
    "--json",
  ]);
  expect(rescored.rows()).toMatchObject([{ advantages: [0.125, -0.125] }]);
  const selected = await run(["select", file, "--method", "explicit"]);
  expect(selected.rows()).toEqual([
    {
      reward: 0.5,
      messages: [
        { role: "user", content: group.prompt },
        { role: "assistant", content: group.responses[0] },
      ],
    },
  ]);
  expect(judge.calls).toHaveLength(2);
});

it("names each bad line and scores the rest", async () => {
  const { run, write, start } = await localSetup();
  await start();
  const lines = [
    JSON.stringify(group),
    "",
    "{oops",
    JSON.stringify({ ...group, rubric: [] }),
    JSON.stringify({ Question: "Q", Rubrics: animals, Response: "dog" }),
  ];
  const { code, rows, stderr } = await run([
    "score",
    write("mixed.jsonl", `\uFEFF${lines.join("\r\n")}`),
    "--method",
    "explicit",
    "--json",
  ]);
  expect(rows().map(({ line, rewards }) => [line, rewards])).toEqual([
    [1, [0.5, 0.25]],
    [3, undefined],
    [4, undefined],
    [5, [0.25]],
  ]);
  expect(stderr).toMatch(/line 3: It is not JSON.*line 4: The rubric has no criteria/s);
  expect(code).toBe(1);
  expect((await run(["score", write("wide.jsonl", Buffer.from(`\uFEFF${lines[0]}`, "utf16le"))])).stderr).toContain(
    "not UTF-8",
  );
  expect((await run(["score", "mixed.jsonl", "--method", "explict"])).stderr).toMatch(
    /^error: method.*"explicit"\?\n$/,
  );
});

it("keeps each line's rewards, picks and spending its own when lines share a request", async () => {
  const { run, write, start } = await localSetup();
  await start();
  const answers = ["ant", "ant bee", "ant bee cow"];
  const lines = Array.from({ length: 40 }, (_, index) => ({
    prompt: `Q${index}`,
    rubric: index === 20 ? [] : animals,
    responses: index % 2 ? ["none", answers[index % 3]] : [answers[index % 3], "none"],
  }));
  const file = write("many.jsonl", lines);
  const good = [...lines.keys()].filter((index) => index !== 20);
  const { rows, stderr } = await run(["score", file, "--method", "explicit", "--json"]);
  expect(rows().flatMap(({ line, rewards }) => (rewards ? [[line - 1, rewards[(line - 1) % 2]]] : []))).toEqual(
    good.map((index) => [index, (1 + (index % 3)) / 4]),
  );
  expect(stderr).toMatch(/line 21: The rubric has no criteria.*Scored 78\/78.* 78 judge calls, \d+ tokens/s);
  const picks = (await run(["select", file, "--method", "explicit"])).rows();
  expect(picks.map(({ messages }) => messages.map(({ content }) => content))).toEqual(
    good.map((index) => [`Q${index}`, answers[index % 3]]),
  );
});

it("manages keys, budgets and rubrics", async () => {
  const { run, write, start } = await localSetup();
  const { url } = await start();
  const [{ id, key }] = (await run(["keys", "create", "trainer", "--json"])).rows();
  const asTrainer = { RUBRICATE_URL: url, RUBRICATE_KEY: key };
  expect((await run(["keys", "create", "more"], asTrainer)).stderr).toContain('scope "admin"');
  await run(["keys", "revoke", id]);
  expect((await run(["doctor"], asTrainer)).stdout).toMatch(/ok +URL.*FAIL +Key: The key is unknown or revoked/s);
  expect((await run(["runs", "budget", "med", "--calls", "7"])).stdout).toContain("Budget:  7 calls");

  const [rubric] = (
    await run(["rubrics", "create", write("rubric.json", JSON.stringify(group, null, 2)), "--json"])
  ).rows();
  expect((await run(["rubrics", "compile", rubric.id])).stdout).toContain("Stage 2 [1, 2, 3]");
  expect((await run(["rubrics", "generate", "Why?"])).stdout).toContain("(pitfall)");
  expect((await run(["rubrics", "list", "--json"])).rows()[0].rubrics).toHaveLength(2);
});

it("has the doctor pass a judge only if it tells a good answer from a bad one", async () => {
  const { judge, run, start } = await localSetup();
  await start();
  const doctor = () => run(["doctor", "--method", "explicit"]);
  judge.script = ({ answer }) => keyed([answer.includes("100"), answer.includes("100"), answer.includes("sun")]);
  expect(await doctor()).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("a good answer got 1.000 and a bad one 0.000"),
  });
  judge.script = () => keyed([true, true, true]);
  expect(await doctor()).toMatchObject({ code: 1, stdout: expect.stringContaining("cannot tell them apart") });
  judge.script = () => failure(401);
  expect(await doctor()).toMatchObject({ code: 1, stdout: expect.stringContaining("Check its API key") });
});

it("shows in the demo what the judge said", async () => {
  const { judge, run } = await localSetup();
  judge.script = ({ items, answer }) =>
    unfaulted(items, (item) => answer.includes("aspirin") === item.startsWith("Recommends"));
  const { code, stdout } = await run(["demo"]);
  expect(stdout).toMatch(/Recommends giving the baby aspirin.*│ no +│ no +│ yes/);
  expect(stdout.match(/│ (REWARD|explicit|protocol) .*\d/g).map((row) => row.match(/-?[\d.]+/g).join(" "))).toEqual([
    "1.000 0.593 -0.115",
    "1.000 0.889 0.000",
    "1.000 0.472 0.028",
  ]);
  expect([code, judge.calls.length]).toEqual([0, 3]);
});
