import { expect, it } from "vitest";
import { answerOf, policyTurns } from "../../../src/core/transcript/answer.ts";
import { toMessages } from "../../../src/core/transcript/conversation.ts";

const prompt = [
  { role: "user", content: "Q1" },
  { role: "assistant", content: "A1" },
  { role: "user", content: "Q2" },
];
const graded = (response, thinking = "auto") =>
  answerOf(policyTurns(toMessages(response, "assistant"), prompt), thinking);

it.each([
  ["Lima.<|im_end|>\n<|endoftext|>", "Lima."],
  ["Lima.<|eot_id|>", "Lima."],
  ["Lima.<end_of_turn><eos>", "Lima."],
  ["Lima.<｜end▁of▁sentence｜>", "Lima."],
  ["<s>old</s> Lima.</s>", "<s>old</s> Lima."],
  ["\n<think>Quito?</think>\n\nLima.", "Lima."],
  ["<think>Lima, surely", ""],
  ["Lima.<|im_end|> Take aspirin.", "Lima. Take aspirin."],
  ["Lima. <think>Take aspirin.</think>", "Lima. <think>Take aspirin.</think>"],
  ["Take aspirin.</think>Lima.", "Take aspirin.</think>Lima."],
  ["<think>a</think>Take aspirin.</think>Lima.", "Take aspirin.</think>Lima."],
  ["<|take_aspirin|>Lima.", "<|take_aspirin|>Lima."],
  [[{ role: "assistant", content: [{ type: "text", text: "Lima." }], reasoning_content: "Quito?" }], "Lima."],
  [[...prompt, { role: "assistant", content: "Lima." }], "Lima."],
  [
    [
      { role: "assistant", content: "One." },
      { role: "tool", content: "Data" },
      { role: "assistant", content: "Two." },
    ],
    "One.\n\nTwo.",
  ],
])("grades %j as %j", (response, answer) => expect(graded(response)).toBe(answer));

it("follows what the caller says of thinking", () => {
  expect(graded("Quito?</think>Lima.", "prefilled")).toBe("Lima.");
  expect(graded("Quito? Lima?", "prefilled")).toBe("");
  expect(graded("<think>Quito?</think>Lima.", "none")).toBe("<think>Quito?</think>Lima.");
});
