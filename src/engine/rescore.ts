import type { z } from "zod";
import { type RewardsReply, type rescoreRequest, rewardSettings } from "../core/rewards/request.ts";
import type { Env } from "../features/env.ts";
import { openDatabase } from "../store/database.ts";
import { findRubrics } from "../store/rubrics.ts";
import { refuseUncompiled } from "./aggregate.ts";
import { type Group, materialOf, taskReader } from "./read-groups.ts";
import { type Caller, scorePrepared } from "./score-request.ts";

/** Scores responses by their ids. With no text to show a judge, only stored verdicts can answer. */
export async function rescore(
  env: Env,
  request: z.infer<typeof rescoreRequest>,
  caller: Caller,
): Promise<RewardsReply> {
  const { groups: given, ...settings } = request;
  const db = openDatabase(env);
  const readTask = await taskReader(db, given);
  const groups = given.map(
    (each, index): Group => ({
      ...readTask(each, ["groups", index]),
      at: ["groups", index],
      reference: each.reference ?? undefined,
      lengths: each.lengths ?? undefined,
      answers: each.response_ids.map((id) => ({ id })),
    }),
  );
  const known = await findRubrics(
    db,
    groups.flatMap(({ rubric, compilation }) => (rubric && !compilation ? rubric.id : [])),
  );
  for (const group of groups) {
    group.compilation ??= known.get(group.rubric?.id ?? "")?.compilation;
    refuseUncompiled([settings.method, ...settings.also], materialOf(group), group.at);
  }
  return scorePrepared(env, rewardSettings.parse(settings), groups, caller);
}
