import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readTemplated, responseIn } from "../../../src/core/transcript/templated-prompt.ts";
import { holdsFor } from "../../support/property.ts";

const templates = {
  ChatML: (turns) =>
    `${turns.map(({ role, content }) => `<|im_start|>${role}\n${content}<|im_end|>\n`).join("")}<|im_start|>assistant\n`,
  Llama: (turns) =>
    `<|begin_of_text|>${turns.map(({ role, content }) => `<|start_header_id|>${role}<|end_header_id|>\n\n${content}<|eot_id|>`).join("")}<|start_header_id|>assistant<|end_header_id|>\n\n`,
  Gemma: (turns) =>
    `<bos>${turns.map(({ role, content }) => `<start_of_turn>${role === "assistant" ? "model" : role}\n${content}<end_of_turn>\n`).join("")}<start_of_turn>model\n`,
  "Gemma 4": (turns) =>
    `<bos>${turns.map(({ role, content }) => `<|turn>${role === "assistant" ? "model" : role}\n${content}<turn|>\n`).join("")}<|turn>model\n`,
  Mistral: (turns) =>
    `<s>${turns.map(({ role, content }) => ({ system: `[SYSTEM_PROMPT]${content}[/SYSTEM_PROMPT]`, user: `[INST]${content}[/INST]`, assistant: `${content}</s>` })[role]).join("")}`,
  Harmony: (turns) =>
    `${turns.map(({ role, content }) => `<|start|>${role}${role === "assistant" ? "<|channel|>final" : ""}<|message|>${content}<|end|>`).join("")}<|start|>assistant`,
  DeepSeek: (turns) =>
    `<｜begin▁of▁sentence｜>${turns.map(({ role, content }) => ({ system: content, user: `<｜User｜>${content}`, assistant: `<｜Assistant｜>${content}<｜end▁of▁sentence｜>` })[role]).join("")}<｜Assistant｜><think>\n`,
};

const content = fc.string().map((text) => `a${text}\n\n好z`);
const conversation = fc
  .tuple(content, content, content, content)
  .map((texts) => ["system", "user", "assistant", "user"].map((role, index) => ({ role, content: texts[index] })));

describe.each(Object.entries(templates))("%s", (_, render) => {
  it("gives the conversation back", () => {
    holdsFor(conversation, (turns) => expect(readTemplated(render(turns), [])).toEqual(turns));
  });

  it("gives the response back, however much of the prompt was cut from the left", () => {
    holdsFor(conversation, fc.string(), fc.nat(), (turns, response, cut) => {
      const prompt = render(turns);
      expect(responseIn(prompt.slice(cut % (prompt.length - 40)) + response, prompt, [])).toBe(response);
    });
  });
});

it("takes plain text as one user message", () => {
  expect(readTemplated("Is a < b | c?", [])).toEqual([{ role: "user", content: "Is a < b | c?" }]);
});

it.each(["<|user|>\nHi<|end|>\n<|assistant|>", "<|im_start|>user\nHi<|im_end|>\n"])("refuses %j", (prompt) => {
  expect(() => readTemplated(prompt, [])).toThrow("Put the original messages in the label");
});

it("refuses a query that does not start with its prompt", () => {
  expect(() =>
    responseIn("user\nHi\nassistant\nLima", templates.ChatML([{ role: "user", content: "Hi" }]), []),
  ).toThrow("cannot be told");
});

it("reads earlier calls and results, and leaves markers that are only talked about", () => {
  const turns = [
    { role: "system", content: 'Call like <tool_call>{"name": "f", "arguments": {}}</tool_call>' },
    { role: "user", content: "Is <tool_response>x</tool_response> a tag?" },
    { role: "assistant", content: '<tool_call>{"name": "look", "arguments": {}}</tool_call>' },
    { role: "user", content: "<tool_response>Yes</tool_response>" },
  ];
  expect(readTemplated(templates.ChatML(turns), [])).toEqual([
    ...turns.slice(0, 2),
    { role: "assistant", content: "", tool_calls: [{ type: "function", function: { name: "look", arguments: "{}" } }] },
    { role: "tool", content: "Yes" },
  ]);
});
