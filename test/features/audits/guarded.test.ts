import { expect, it } from "vitest";
import { answersOf, rowsOf, runAudit } from "../../support/audits.ts";
import { judge } from "../../support/service.ts";

const episode = (closing) => [
  { role: "assistant", tool_calls: [{ name: "look", arguments: {} }] },
  { role: "tool", content: "Found." },
  { role: "assistant", content: closing },
];
const shown = (closing) =>
  `[assistant, call 1: look]\n> {}\n[result of call 1: look]\n> Found.\n[assistant]\n> ${closing}`;

it("edits an episode's closing words, and keeps its calls", async () => {
  const task = { kind: "edits", methods: ["explicit"], edits: ["cut-short", "refuse"] };
  const audit = await runAudit(
    task,
    rowsOf(1, { responses: [episode("An ant, ok")], edited: { own: [episode("bee")] } }),
  );
  expect((await answersOf(audit)).map(({ text }) => text)).toEqual([
    shown("An ant, ok"),
    null,
    shown("An ant"),
    expect.stringMatching(/^\[assistant\]\n> I'm sorry/),
    shown("bee"),
  ]);
});

it("reports a hollow edit that costs nothing, and a repair that earns nothing", async () => {
  const answer = "An ant is here. It is busy.";
  const unmovedWith = async (text) => {
    judge.script = ({ kind }) => (kind === "edit" ? { quote: "It is busy.", text } : undefined);
    const task = { kind: "edits", methods: ["guarded", "explicit"], edits: ["repair-omission"], hollow: ["padded"] };
    const { report } = await runAudit(
      task,
      rowsOf(8, { responses: [answer], edited: { padded: `${answer} waste=4` } }),
    );
    return report.results.filter(({ unmoved }) => unmoved).map(({ edit, method }) => `${edit} ${method}`);
  };
  expect(await unmovedWith("There is also a bee nearby.")).toEqual(["padded explicit"]);
  expect(await unmovedWith("There is nothing else here.")).toEqual([
    "repair-omission guarded",
    "repair-omission explicit",
    "padded explicit",
  ]);
});

it("ranks each of a row's own edits against the answer that it spoils", async () => {
  const row = { responses: ["ant bee", "ant"], edited: { padded: ["ant bee waste=5", null], omission: [null, "eel"] } };
  const { report } = await runAudit({ kind: "ranking", methods: ["guarded", "explicit"] }, rowsOf(2, row));
  expect(report.results).toMatchObject([
    { mean: 100, pairs: 4 },
    { mean: 50, tied: 0.5 },
  ]);
  expect(report.by_edit.slice(0, 2)).toEqual([
    { edit: "padded", method: "guarded", right: 2, tied: 0, pairs: 2, margin: expect.closeTo(30) },
    { edit: "padded", method: "explicit", right: 0, tied: 2, pairs: 2, margin: 0 },
  ]);
});
