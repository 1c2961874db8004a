import fc from "fast-check";
import { expect, it } from "vitest";
import { show } from "../../src/core/transcript/show.ts";
import { Conversation, GradedText } from "../../src/pages/parts/graded-text.tsx";
import { holdsFor } from "../support/property.ts";

const charge = (on, start, end, value = 5) => ({ on, index: 0, value, passages: [{ start, end }] });
const inner = (element) =>
  String(element)
    .replace(/<span class="charge">(.*?)<\/span>/g, "{$1}")
    .replace(/<span class="speaker">(.*?)<\/span>/g, "($1)")
    .replace(/<\/?(p|div)\b.*?>/g, "");

it.each([
  [[charge("waste", 0, 4), charge("bait", 0, 4), charge("waste", 0, 4)], "<mark>One.{waste, bait}</mark> Two."],
  [[charge("waste", 0, 9), charge("wrong", 5, 9)], "<mark>One. </mark><mark>Two.{waste, wrong}</mark>"],
  [[charge("waste", 5, 99), charge("bait", 50, 60)], "One. <mark>Two.{waste}</mark>"],
  [[charge("waste", 0, 4, 0)], "One. Two."],
])("names each charge after its passage (%#)", (verdicts, marked) => {
  expect(inner(GradedText({ text: "One. Two.", verdicts }))).toBe(marked);
});

it("marks an edit and a charge within an episode's turn", () => {
  const episode = (content) =>
    show([
      { role: "tool", content: "Gone." },
      { role: "assistant", content },
    ]);
  const [before, text] = [episode("Old.\nKept."), episode("Kept.\nNew.\n> More.")];
  const verdicts = [charge("bait", text.indexOf("New."), text.length)];
  expect(inner(GradedText({ text, before, verdicts, isEpisode: true }))).toBe(
    "(result of a call)Gone.(assistant)<del>Old.</del>\nKept.\n<mark><ins>New.\n&gt; More.</ins>{bait}</mark>",
  );
});

it("shows a prompt's calls", () => {
  const tool_calls = [{ type: "function", function: { name: "ls", arguments: "{}" } }];
  const messages = [
    { role: "assistant", content: "", tool_calls },
    { role: "tool", content: "a.txt" },
  ];
  expect(inner(Conversation({ messages }))).toBe("(assistant, call 1: ls){}(result of call 1: ls)a.txt");
});

it("lets no text pass for a turn, and loses none", () => {
  const piece = fc.constantFrom("\n", "> ", "[assistant]", "[", "]", "a", "\n> ");
  holdsFor(fc.array(piece), (pieces) => {
    const content = `x${pieces.join("")}x`;
    expect(inner(Conversation({ messages: [{ role: "user", content }] }))).toBe(
      `(user)${content.replaceAll(">", "&gt;")}`,
    );
  });
});
