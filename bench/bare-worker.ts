// The least that a Worker can do for a reward: one streamed call a response. No key, check, queue, retry or storage.
import { type Group, rewardFrom } from "../harness/simulator/workload.ts";

// The local runtime binds these, though nothing here calls them.
export { Job, JudgeGate, RolloutGroup, Run } from "../src/index.ts";

async function rewardOf(baseUrl: string, { prompt, rubric: { criteria } }: Group, response: string): Promise<number> {
  const content = [prompt, ...criteria.map(({ text }) => text), response].join("\n");
  const body = JSON.stringify({ messages: [{ role: "user", content }], stream: true });
  const events = await (await fetch(`${baseUrl}/chat/completions`, { method: "POST", body })).text();
  const pieces = [...events.matchAll(/^data: (\{.*)/gm)].map(
    ([, data = ""]) => JSON.parse(data).choices[0].delta.content,
  );
  return rewardFrom(criteria, Object.values(JSON.parse(pieces.join(""))));
}

export default {
  async fetch(request: Request, { JUDGE_BASE_URL }: { JUDGE_BASE_URL: string }) {
    const { groups } = await request.json<{ groups: Group[] }>();
    const scored = groups.map(async (group) => ({
      rewards: await Promise.all(group.responses.map((response) => rewardOf(JUDGE_BASE_URL, group, response))),
    }));
    return Response.json({ usage: { reused_calls: 0 }, groups: await Promise.all(scored) });
  },
};
