#!/usr/bin/env bash
# slime with rewards from Rubricate, by URL alone. Run it in slime's checkout, with your other flags as arguments.
# A row: {"prompt": [{"role": "user", "content": "…"}], "rubric": {"criteria": […]}}
set -euo pipefail
# slime sends no headers, so the key goes in the URL, which it sends as Basic credentials.
service=${RUBRICATE_URL%%://*}://key:$RUBRICATE_KEY@${RUBRICATE_URL#*://}

exec python3 train.py \
  --rm-type remote_rm --rm-url "${service%/}/v1/trainers/slime?run=${RUN:-my-run}&group_size=8" \
  --n-samples-per-prompt 8 --input-key prompt --label-key rubric --apply-chat-template \
  "$@"
