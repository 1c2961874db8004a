#!/usr/bin/env bash
# verl with rewards from Rubricate. Pass your model, data and GPU overrides as arguments.
# Ray's workers need the `rubricate` package, RUBRICATE_URL, RUBRICATE_KEY, and verl-agents.yaml at the same path.
# A row: {"prompt": MESSAGES, "reward_model": {"ground_truth": RUBRIC}, …}
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)

exec python3 -m verl.trainer.main_ppo \
  reward.custom_reward_function.path=pkg://rubricate.verl \
  reward.custom_reward_function.name=compute_score \
  "+reward.custom_reward_function.reward_kwargs={run:'${RUN:-my-run}',group_size:8}" \
  "actor_rollout_ref.rollout.agent.agent_loop_config_path='$here/verl-agents.yaml'" \
  actor_rollout_ref.rollout.n=8 algorithm.adv_estimator=grpo \
  "$@"
