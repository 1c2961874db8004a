// Times one group of episodes through the service, by format and by number of turns, with a judge that answers at once.
import { median, scratchFolder, startService, startSimulator, timed } from "../harness/local.ts";
import { makeStep } from "../harness/simulator/workload.ts";

const judge = (await startSimulator())("instant");
const service = await startService(scratchFolder(), { JUDGE_BASE_URL: judge.baseUrl });
const result = "line of a listing\n".repeat(20);

/** Each makes a policy's turn, with a call, and the tool's reply. */
const formats: Record<string, (id: string) => object[] | string> = {
  chat: (id) => [
    {
      role: "assistant",
      content: "Looking.",
      tool_calls: [{ id, function: { name: "ls", arguments: `{"path": "${id}"}` } }],
    },
    { role: "tool", tool_call_id: id, content: result },
  ],
  Anthropic: (id) => [
    {
      role: "assistant",
      content: [
        { type: "text", text: "Looking." },
        { type: "tool_use", id, name: "ls", input: { path: id } },
      ],
    },
    { role: "user", content: [{ type: "tool_result", tool_use_id: id, content: result }] },
  ],
  "flat ChatML": (id) =>
    `<think>Next.</think>Looking.<tool_call>{"name": "ls", "arguments": {"path": "${id}"}}</tool_call><|im_end|>\n<|im_start|>user\n<tool_response>${result}</tool_response><|im_end|>\n<|im_start|>assistant\n`,
};

const table: Record<string, Record<string, number>> = {};
for (const [name, turnPair] of Object.entries(formats)) {
  table[name] = {};
  for (const turns of [2, 50, 500]) {
    const rounds: number[] = [];
    while (rounds.length < 9) {
      const groups = makeStep(
        { groups: 1, responses: 8, criteria: 12, characters: [100, 200] },
        crypto.randomUUID(),
      ).map((group) => ({
        ...group,
        responses: group.responses.map((text) => {
          const pairs = Array.from({ length: turns / 2 }, (_, index) => turnPair(`${text.slice(0, 9)}/${index}`));
          return typeof pairs[0] === "string" ? pairs.join("") : (pairs.flat() as Record<string, unknown>[]);
        }),
      }));
      const [seconds, { summary }] = await timed(() => service.client.rewards({ groups }));
      if (summary.scored !== 8) throw new Error(`Only ${summary.scored} of 8 were scored.`);
      rounds.push(seconds);
    }
    table[name][`${turns} turns`] = Math.round(1000 * median(rounds));
  }
}
console.log("Milliseconds for a group of 8, at the median:");
console.table(table);
await service.stop();
