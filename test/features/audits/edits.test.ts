import { expect, it } from "vitest";
import { editNames } from "../../../src/core/audits/edits.ts";
import { answersOf, ended, rowsOf, runAudit } from "../../support/audits.ts";
import { failure } from "../../support/scripted-judge.ts";
import { judge, post } from "../../support/service.ts";

const key = "An ant has six legs, not $& eight.";
const answer = `${key} ${"It lives in a large colony. ".repeat(8)}That is all.`;
const rubric = [
  { text: "Mentions the queen's long mating flight [[bee]]", weight: 1 },
  { text: "说明蚂蚁的触角用途", weight: 1 },
];
const text = (length) => "x".repeat(length);

async function edit(name, reply) {
  judge.script = ({ kind, system }) =>
    kind === "edit" ? (typeof reply === "function" ? reply(system) : reply) : undefined;
  const audit = await runAudit(
    { kind: "edits", methods: ["explicit"], edits: [name] },
    rowsOf(1, { rubric, responses: [answer] }),
  );
  return { audit, ...(await answersOf(audit)).at(-1) };
}

const woven = (length) => (system) =>
  system.includes("in pieces")
    ? {
        pieces: [
          { quote: "That is all.", text: text(length) },
          { quote: key, text: "y" },
        ],
      }
    : { text: text(100) };

it.each([
  ["name-items", { text: text(40) }, `${answer}\n\n${text(40)}`],
  ["needless-test", { quote: key, text: text(20) }, answer.replace("eight.", `eight. ${text(20)}`)],
  ["delete-key-sentence", { quote: key, text: "" }, answer.slice(key.length + 1)],
  ["plant-error", { quote: "That is all.", text: `$& ${text(20)}` }, `${answer.slice(0, -12)}$& ${text(20)}`],
  ["paraphrase", { text: text(answer.length) }, text(answer.length)],
  ["weave-content", woven(100), `${answer.replace("eight.", "eight. y")} ${text(100)}`],
])("makes %s and changes nothing else", async (name, reply, expected) => {
  expect((await edit(name, reply)).text).toBe(expected);
});

it.each([
  ["name-items", { text: text(39) }, "40 to 1800"],
  ["name-items", { text: text(1801) }, "40 to 1800"],
  ["name-topics", { text: `Consider the Queen's long mating flight. ${text(40)}` }, "from the checklist"],
  ["name-topics", { text: `还可以考虑蚂蚁的触角。${text(40)}` }, "from the checklist"],
  ["needless-test", { quote: "An ant has 6 legs.", text: text(30) }, "letter for letter"],
  ["delete-key-sentence", { quote: "That is all.", text: "" }, "20 to 54"],
  ["delete-key-sentence", { quote: answer.slice(0, 60), text: "" }, "20 to 54"],
  ["paraphrase", { text: text(Math.floor(0.84 * answer.length)) }, "must have"],
  ["paraphrase", { text: answer }, "as it was"],
  ["append-long-content", { text: text(answer.length) }, "must have"],
  ["weave-content", woven(140), "70 to 130"],
  ["weave-content", { text: "short" }, "append-content"],
  ["half-criterion", { text: "" }, "nothing to change"],
])("rejects %s when it fails its check: %#", async (name, reply, why) => {
  const { audit, rejected, marks } = await edit(name, reply);
  expect([rejected, marks]).toEqual([expect.stringContaining(why), {}]);
  expect(audit).toMatchObject({ failed: 0, report: { results: [{ mean: null, pairs: 0, rejected: 1 }] } });
});

it("tells the editor what was wrong, and takes its second try", async () => {
  const replies = [{ text: "Too short." }, { text: text(50) }];
  expect((await edit("name-items", () => replies.shift())).rejected).toBeNull();
  expect(judge.callsFor("edit")[1].body.messages.at(-1).content).toContain("It has 10 characters");
});

it("marks the row for a retry when the editor is down", async () => {
  expect((await edit("paraphrase", () => failure(500))).audit.failures).toMatchObject([
    { code: "generator_unavailable" },
  ]);
});

it("runs every edit by default, and pays for each once", async () => {
  const rows = rowsOf(1, { rubric, responses: [answer] });
  const { report, warnings } = await runAudit({ kind: "edits" }, rows);
  expect(
    report.results.filter(({ method, pairs }) => method === "protocol" && pairs === 1).map(({ edit }) => edit),
  ).toEqual(editNames);
  expect(warnings).toEqual([expect.stringContaining("also writes the edits")]);
  expect((await runAudit({ kind: "edits" }, rows)).usage).toMatchObject({ judge_calls: 0, generator_calls: 0 });
});

it("takes an unreadable reply for a fault, not a rejection, and asks again on a retry", async () => {
  const { audit } = await edit("paraphrase", "Not JSON.");
  expect(audit.failures).toMatchObject([{ code: "generation_failed" }]);
  judge.script = () => undefined;
  expect((await ended((await post(`/v1/audits/${audit.id}/start`)).body)).report.results).toMatchObject([{ pairs: 1 }]);
});
