import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from harness import near


@pytest.mark.parametrize("style", ["conversational", "standard"])
def test_a_group_that_spans_two_ranks_is_filled_from_both(options, tmp_path, style):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    script = [str(Path(__file__).with_name("trl_ranks.py")), style, options["run"], str(tmp_path)]
    env = {**os.environ, "TRL_EXPERIMENTAL_SILENCE": "1"}
    subprocess.run(
        [*torchrun, "--master-port=8848", *script], env=env, stdout=subprocess.DEVNULL, check=True, timeout=600
    )

    seen = json.loads((tmp_path / "seen.json").read_text())
    assert seen["rewards"] == near([(0.15 + 0.5 + 1) / 3, 0.15, 0.5, 1])
    assert abs(seen["advantages"][0]) < 1e-4
    logs = seen["logs"]
    assert (logs["rubricate/judge_failed"], logs["rubricate/fill_approximate"]) == (0.25, 0)
    assert (logs["eval_reward"], logs["eval_rubricate/fill_approximate"]) == (0.5, 0)
