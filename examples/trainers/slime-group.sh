#!/usr/bin/env bash
# slime's group mode with rewards from Rubricate. Run it in slime's checkout, with your other flags as arguments.
# Ray's workers need the `rubricate` package, RUBRICATE_URL and RUBRICATE_KEY. Rows are as in slime-url.sh.
set -euo pipefail
echo "rubricate: {run: '${RUN:-my-run}'}" > rubricate.yaml

exec python3 train.py \
  --group-rm --custom-rm-path rubricate.slime.reward --custom-config-path rubricate.yaml \
  --n-samples-per-prompt 8 --input-key prompt --label-key rubric --apply-chat-template \
  "$@"
