#!/usr/bin/env bash
# verl with rewards from Rubricate. Pass your model, data and GPU overrides as arguments.
# Ray's workers need the `rubricate` package, RUBRICATE_URL and RUBRICATE_KEY.
# A row: {"prompt": MESSAGES, "reward_model": {"ground_truth": RUBRIC}, "extra_info": {"prompt": MESSAGES}, …}
set -euo pipefail

exec python3 -m verl.trainer.main_ppo \
  reward.custom_reward_function.path=pkg://rubricate.verl \
  reward.custom_reward_function.name=compute_score \
  "+reward.custom_reward_function.reward_kwargs={run:'${RUN:-my-run}',group_size:8}" \
  actor_rollout_ref.rollout.n=8 algorithm.adv_estimator=grpo \
  "$@"
