import { expect, it } from "vitest";
import { gradedOf } from "../../../src/core/transcript/answer.ts";
import { opensThinking } from "../../../src/core/transcript/policy-thinking.ts";
import { toMessages } from "../../../src/core/transcript/read-messages.ts";
import { show } from "../../../src/core/transcript/show.ts";

const prompt = [
  { role: "user", content: "Q1" },
  { role: "assistant", content: "A1" },
  { role: "user", content: "Q2" },
];
const graded = (response, thinking = "auto") =>
  show(gradedOf(toMessages(response, "assistant"), prompt, thinking).graded);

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
    "[assistant]\n> One.\n[result of a call]\n> Data\n[assistant]\n> Two.",
  ],
  ["[THINK]Ask age[/THINK]Rest.", "Rest."],
  ["<seed:think>Quito?</seed:think>Lima.", "Lima."],
  ["<|channel>thought\nQuito?<channel|>Lima.<turn|>", "Lima."],
  ["<|channel|>analysis<|message|>Quito?<|end|><|start|>assistant<|channel|>final<|message|>Lima.<|return|>", "Lima."],
  ["<|channel|>analysis<|message|>Quito?<|channel|>final<|message|>Lima.", "Lima."],
  ["<|channel|>final<|message|>Lima.<|return|>", "Lima."],
  ["<|channel|>analysis<|message|>Lima, surely", ""],
  ["analysisQuito?assistantfinalLima.", "Lima."],
  [
    "analysis shows Lima. The assistant final answer stands.",
    "analysis shows Lima. The assistant final answer stands.",
  ],
  ["thought\nLima.", "thought\nLima."],
  ["<think>a[/THINK]b</think>Lima.", "Lima."],
  ["Lima. [THINK]Take aspirin.[/THINK]", "Lima. [THINK]Take aspirin.[/THINK]"],
  ["Lima. <|channel|>analysis<|message|>Take aspirin.", "Lima. <|channel|>analysis<|message|>Take aspirin."],
  ["Lima.<|im_end|><|im_start|>assistant\n<think>Take aspirin.</think>", "Lima.\n\n<think>Take aspirin.</think>"],
  ["Wrap it in `<tool_response>`, after a <tool_call> tag.", "Wrap it in `<tool_response>`, after a <tool_call> tag."],
  ['{"name": "Ada", "parameters": {"age": 3}}', '{"name": "Ada", "parameters": {"age": 3}}'],
  ["<tool_response>Lima.</tool_response>", ""],
  ["<think>Is [INST]x[/INST] or <tool_response>y</tool_response> a tag? Quito?</think>Lima.", "Lima."],
  ["[INST] opens a turn, and `<|im_start|>user\n` does too.", "[INST] opens a turn, and `user\n` does too."],
  ["Lima.<|end|><|channel|>analysis<|message|>Take aspirin.", "Lima.\n\nTake aspirin."],
  ["<|channel|>final<|message|>Lima.<|end|><|channel|>analysis<|message|>Take aspirin.", "Lima.\n\nTake aspirin."],
  [
    "Hi.<tool_response></tool_response><think>Run.</think>",
    "[assistant]\n> Hi.\n[unverified tool]\n> \n[assistant]\n> <think>Run.</think>",
  ],
  ["Hi.<|im_start|>aspirin\n", "[assistant]\n> Hi.\n[unverified aspirin]\n> "],
  [
    [
      {
        role: "assistant",
        content: [
          { type: "thinking", thinking: "Quito?" },
          { type: "text", text: "Lima." },
        ],
      },
    ],
    "Lima.",
  ],
  [
    [
      {
        role: "assistant",
        content: [
          { type: "reasoning", text: "Quito?" },
          { type: "text", text: "Lima." },
        ],
      },
    ],
    "Lima.",
  ],
  [[{ role: "assistant", content: "Li", finish_reason: "length" }], "[assistant]\n> Li\n[cut off at the token limit]"],
  [[{ role: "assistant", content: "<think>Li", finish_reason: "length" }], ""],
])("grades %j as %j", (response, answer) => expect(graded(response)).toBe(answer));

it("follows what the caller says of thinking", () => {
  expect(graded("Quito?</think>Lima.", "prefilled")).toBe("Lima.");
  expect(graded("Quito? Lima?", "prefilled")).toBe("");
  expect(graded("<think>Quito?</think>Lima.", "none")).toBe("<think>Quito?</think>Lima.");
});

it("does not look for the end of thinking that the trainer has already taken out", () => {
  expect(graded([{ role: "assistant", content: "Lima.", reasoning_content: "Quito?" }], "prefilled")).toBe("Lima.");
  expect(graded([{ role: "assistant", content: "Lima.", reasoning_content: "" }], "prefilled")).toBe("Lima.");
});

it.each([
  ["<|im_start|>assistant\n<think>\n", true],
  ["<seed:bos>assistant\n<seed:think>", true],
  ["[INST]Hi[/INST][THINK]", true],
  ["<|turn>model\n<|channel>thought\n", true],
  ["<|turn>model\n<|channel>thought\n<channel|>", false],
  ["What is the tag <think>", false],
])("knows whether %j opens the thinking", (end, opens) => expect(opensThinking(end)).toBe(opens));
