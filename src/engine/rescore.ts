import type { z } from "zod";
import { type rescoreRequest, rewardSettings } from "../core/rewards/request.ts";
import { refuseUncompiled } from "./aggregate.ts";
import type { Group } from "./group.ts";
import { planInputsOf } from "./group.ts";
import type { Ports } from "./ports.ts";
import { taskReader } from "./read-groups.ts";
import type { ScoredRequest } from "./score-request.ts";
import { type Caller, scoreReadGroups } from "./score-request.ts";

/** Scores responses by their ids. With no text to show a judge, only stored verdicts can answer. */
export async function rescore(
  ports: Ports,
  request: z.infer<typeof rescoreRequest>,
  caller: Caller,
): Promise<ScoredRequest> {
  const { groups: given, ...settings } = request;
  const { store } = ports;
  const readTask = await taskReader(store, given);
  const groups = given.map(
    (each, index): Group => ({
      ...readTask(each, ["groups", index]),
      at: ["groups", index],
      reference: each.reference ?? undefined,
      lengths: each.lengths ?? undefined,
      answers: each.response_ids.map((id) => ({ id })),
    }),
  );
  const known = await store.findRubrics(
    groups.flatMap(({ rubric, compilation }) => (rubric && !compilation ? rubric.id : [])),
  );
  for (const group of groups) {
    group.compilation ??= known.get(group.rubric?.id ?? "")?.compilation;
    refuseUncompiled([settings.method, ...settings.also], planInputsOf(group), group.at);
  }
  return scoreReadGroups(ports, rewardSettings.parse(settings), groups, caller);
}
