#!/usr/bin/env bash
# OpenRLHF with rewards from Rubricate. Pass your model, data and GPU flags as arguments.
# A row: {"prompt": [{"role": "user", "content": "…"}], "rubric": "<a rubric as a JSON string>"}
set -euo pipefail
# OpenRLHF sends no headers, so the key goes in the URL, which it sends as Basic credentials.
service=${RUBRICATE_URL%%://*}://key:$RUBRICATE_KEY@${RUBRICATE_URL#*://}

exec python3 -m openrlhf.cli.train_ppo_ray \
  --reward.remote_url "${service%/}/v1/trainers/openrlhf?run=${RUN:-my-run}&group_size=8" \
  --rollout.n_samples_per_prompt 8 --algo.advantage.estimator group_norm \
  --data.input_key prompt --data.label_key rubric --data.apply_chat_template \
  "$@"
