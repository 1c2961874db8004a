// Scores recorded agents' transcripts, in each format, under a rubric that counts their calls.
import { readFileSync } from "node:fs";
import type { Body } from "../src/client/index.ts";
import { client, dataPath, readRows } from "./setup.ts";

type Turns = Record<string, unknown>[];
type Sample = { name: string; calls: number } & Pick<Body<"rewards">["groups"][number], "prompt" | "responses">;

const textIn = (file: string) => readFileSync(dataPath(file), "utf8");
/** Counted in the raw text, apart from the service's readers. */
const count = (value: unknown, mark: string) => JSON.stringify(value).split(mark).length - 1;

const chat: { traj: Turns }[] = JSON.parse(textIn("transcripts-openai.json"));
const anthropic = await readRows<{ request: { system?: string; messages: Turns }; response: Turns[number] }>(
  dataPath("transcripts-anthropic.jsonl"),
);
const responses = await readRows<{ responses_create_params: Turns[number]; response: Turns[number] }>(
  dataPath("transcripts-responses.jsonl"),
);
const samples: Sample[] = [
  ...chat.map(({ traj }) => ({
    name: "OpenAI chat",
    prompt: traj.slice(0, 2),
    responses: [traj.slice(2)],
    calls: count(traj, '"type":"function"'),
  })),
  ...anthropic.map(({ request: { system, messages }, response }) => ({
    name: "Anthropic",
    prompt: { system, messages: messages.slice(0, 1) },
    responses: [[...messages.slice(1), response]],
    calls: count(messages, '"type":"tool_use"'),
  })),
  ...responses.map(({ responses_create_params, response }) => ({
    name: "Responses",
    prompt: responses_create_params,
    responses: [response],
    calls: count(response.output, '"type":"function_call"'),
  })),
  ...["transcript-harmony.txt", "transcript-harmony-final.txt"].map(textIn).map((text) => ({
    name: "Harmony",
    prompt: /<\|message\|>(.*?)<\|end\|>/.exec(text)?.[1],
    responses: [text],
    calls: count(text, "<|call|>"),
  })),
];

for (const { name, calls, ...group } of samples) {
  const rule = { type: "tool_call", min: calls, max: calls };
  const rubric = [{ text: "Makes its calls", rule }, { text: "Does what the user asked for." }];
  const [result] =
    (await client.rewards({ method: "explicit", groups: [{ ...group, rubric }] })).groups[0]?.results ?? [];
  const isRight = result?.status === "scored" && result.verdicts[0]?.value === 1;
  console.log(`${name}: ${result?.status}, ${isRight ? "with" : "WITHOUT"} its ${calls} calls`);
  if (!isRight) process.exitCode = 1;
}
