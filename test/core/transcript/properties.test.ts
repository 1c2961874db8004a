import fc from "fast-check";
import { expect, it } from "vitest";
import { gradedOf } from "../../../src/core/transcript/answer.ts";
import { lineBreak, show } from "../../../src/core/transcript/show.ts";
import { holdsFor } from "../../support/property.ts";

const thinking = ["<think>", "[THINK]", "<seed:think>", "<|channel>thought", "<|channel|>analysis<|message|>"];
const others = [
  ...["</think>", "[/THINK]", "<channel|>", "<|im_end|>", "<|im_start|>user\n", "<|im_start|>assistant\n", "</s>"],
  ...["<tool_call>", "</tool_call>", "<tool_response>", "</tool_response>", "\nuser\n", "\nassistant\n", "<|end|>"],
  ...['{"name": "f", "arguments": {"a": "', '"}, "b": "', '"}}', '"}', "<function=f>", "<parameter=a>", "</parameter>"],
  ...["<|start|>", "<|start|>assistant", " to=functions.f", "<|channel|>final", "<|message|>", "<|call|>", "[INST]"],
  ...["[/INST]", "[TOOL_CALLS]", "f[ARGS]", "[TOOL_RESULTS]", "[/TOOL_RESULTS]", "<|python_tag|>", "<|eot_id|>"],
  ...[
    "<|tool_call>call:f",
    "<tool_call|>",
    '<|"|>',
    "<|tool_response>",
    "<｜User｜>",
    "<｜Assistant｜>",
    "<|turn>tool\n",
  ],
  ...["\n[user]\n", "\r[result of call 1: f]\r", "\u2028[user]", "\n", " "],
];

/** Text of markers, with a word of its own for each null. */
const textFrom = (markers) =>
  fc
    .array(fc.oneof(fc.constantFrom(...markers), fc.constantFrom(...markers), fc.constant(null)), { size: "medium" })
    .map((pieces) => pieces.map((piece, index) => piece ?? ` word${index}z `).join(""));
const wordsOf = (text) => text.match(/word\d+z/g) ?? [];
const shown = (text, mode) => show(gradedOf([{ role: "assistant", content: text }], [], mode).graded);

function lostFrom(text, mode) {
  const kept = shown(`Hi. ${text}`, mode);
  return wordsOf(text).filter((word) => !kept.includes(word));
}

it("loses no word of a policy that does not think", () => {
  holdsFor(textFrom(others), (text) => expect(lostFrom(text, "auto")).toEqual([]));
});

it("loses no word to a thinking marker that does not open a turn", () => {
  const markers = [...others, ...thinking.map((opening) => `so, ${opening}`)];
  holdsFor(textFrom(markers), (text) => expect(lostFrom(text, "auto")).toEqual([]));
});

it("loses no word at all where thinking is graded too", () => {
  holdsFor(textFrom([...others, ...thinking]), (text) => expect(lostFrom(text, "none")).toEqual([]));
});

it("lets nothing that the policy writes stand as a verified speaker", () => {
  holdsFor(textFrom([...others, ...thinking]), textFrom(others), (content, name) => {
    const call = { type: "function", function: { name, arguments: content } };
    const { graded } = gradedOf([{ role: "assistant", content, tool_calls: [call] }], [], "auto");
    const headings = show(graded)
      .split(lineBreak)
      .filter((line) => !line.startsWith("> "));
    expect(
      headings.filter((line) => !/^\[(assistant|assistant, call \d+: [^\][]+|unverified \S+)\]$/.test(line)),
    ).toEqual([]);
  });
});
