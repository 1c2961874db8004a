import { aggregateReply, judgementSchema, judgeReply, rewardsReply } from "../core/rewards/reply.ts";
import { judgeRequest, rescoreRequest, rewardSettings, rewardsRequest } from "../core/rewards/request.ts";
import { aggregate, aggregateRequest } from "../engine/aggregate.ts";
import { rescoreGroups, scoreGroups } from "../features/rewards/score.ts";
import { storeIn } from "../store/engine-store.ts";
import { route } from "./route.ts";

export const routes = {
  rewards: route({
    method: "post",
    path: "/v1/rewards",
    scope: "score",
    summary: "Turn rollout groups into rewards and advantages",
    body: rewardsRequest,
    reply: rewardsReply,
    handle: ({ env, keyId, mayWrite, body: { groups, ...settings } }) =>
      scoreGroups(env, settings, groups, { keyId, mayWrite }),
  }),

  judge: route({
    method: "post",
    path: "/v1/judge",
    scope: "score",
    summary: "Get the verdicts alone",
    body: judgeRequest,
    reply: judgeReply,
    async handle({ env, keyId, mayWrite, body: { groups, ...settings } }) {
      const { summary: _, ...reply } = await scoreGroups(env, rewardSettings.parse(settings), groups, {
        keyId,
        mayWrite,
      });
      const judged = reply.groups.map(({ rubric_id, compilation_id, results }) => ({
        rubric_id,
        compilation_id,
        results: results.map((result) => judgementSchema.parse(result)),
      }));
      return { ...reply, groups: judged };
    },
  }),

  aggregate: route({
    method: "post",
    path: "/v1/aggregate",
    scope: "score",
    summary: "Turn a rubric and verdicts into rewards, with no judge",
    body: aggregateRequest,
    reply: aggregateReply,
    handle: ({ db, body }) => aggregate(storeIn(db), body),
  }),

  rescore: route({
    method: "post",
    path: "/v1/rescore",
    scope: "score",
    summary: "Recompute stored verdicts under other weights or another method, with no judge",
    body: rescoreRequest,
    reply: rewardsReply,
    handle: ({ env, keyId, body }) => rescoreGroups(env, body, { keyId }),
  }),
};
