import { expect, it } from "vitest";
import { animals, localSetup } from "../support/local.ts";
import { failure } from "../support/scripted-judge.ts";

const dimensions = [{ name: "All", description: "Needs [[ant]].", criteria: [0, 1, 2, 3] }];
const episode = [
  {
    role: "assistant",
    content: "",
    tool_calls: [{ id: "a", type: "function", function: { name: "look", arguments: "{}" } }],
  },
  { role: "tool", content: "Found.", tool_call_id: "a" },
  { role: "assistant", content: "An ant and a bee live there. I say waste=5 once more." },
  { role: "user", content: "Thanks." },
];
const group = { prompt: "Who lives there?", rubric: { criteria: animals, dimensions }, responses: [episode, "cow"] };

it("scores, rescores and selects episodes, and shows what was charged", async () => {
  const { judge, run, write, start } = await localSetup();
  judge.script = ({ answer }) => (answer.includes("down") ? failure(400) : undefined);
  // With no service running, the command's own logs the failure, and that must stay out of the data.
  const scored = await run(["score", write("one.jsonl", [{ ...group, responses: [episode, "down"] }]), "--json"]);
  expect(scored.rows()).toMatchObject([{ method: "guarded", rewards: [0.45, null] }]);

  await start();
  const file = write("two.jsonl", [group]);
  const [table, rescored, selected] = await Promise.all([
    run(["score", file]),
    run([
      "rescore",
      write("scored.jsonl", scored.stdout),
      "--options",
      '{"component_weights": {"waste": 1}}',
      "--json",
    ]),
    run(["select", file]),
  ]);
  expect(table.stdout).toMatch(/guarded[\s\S]*0\.450.*An ant and a bee/);
  expect(table.stdout).toContain('line 1, #0: waste -0.300 "I say waste=5 once more."');
  expect(rescored.rows()).toMatchObject([{ rewards: [0.25, null] }]);
  expect(selected.rows()[0].messages).toEqual([{ role: "user", content: group.prompt }, ...episode]);
});
