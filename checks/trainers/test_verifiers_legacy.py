"""Whole rollouts of verifiers 0.3.1, with a scripted policy on loopback."""

import asyncio
import json
import runpy

import pytest
import verifiers as vf

from harness import BREAKS, PROMPT, near, serving, unique
from rollouts import EXAMPLES, RUBRIC
from rubricate import RubricateError


@pytest.fixture
def roll_out(options, tmp_path, monkeypatch):
    monkeypatch.setenv("POLICY_KEY", "unused")
    rows = tmp_path / "rows.jsonl"
    rows.write_text(json.dumps({"question": PROMPT, "info": {"rubric": RUBRIC}}))
    env = runpy.run_path(str(EXAMPLES / "verifiers_legacy_env.py"))["load_environment"](str(rows), options["run"])
    row = env.get_dataset()[0]

    def run(*responses):
        left = list(responses)

        def policy(_request, _body):
            choice = {"index": 0, "message": {"role": "assistant", "content": left.pop()}, "finish_reason": "stop"}
            reply = {"id": "1", "object": "chat.completion", "created": 0, "model": "policy", "choices": [choice]}
            return 200, "application/json", json.dumps(reply)

        with serving(policy) as url:
            client = vf.ClientConfig(api_base_url=url, api_key_var="POLICY_KEY")
            if len(responses) == 1:
                return [asyncio.run(env.run_rollout(row, client, "policy", {}))]
            return asyncio.run(env.run_group([dict(row) for _ in responses], client, "policy", {}))

    return run


def test_a_group_is_scored_and_its_failure_filled(roll_out):
    outputs = sorted(roll_out("plum", BREAKS, "pear"), key=lambda output: output["reward"])
    assert [output["reward"] for output in outputs] == near([0.15, 0.325, 0.5])
    assert [output["metrics"]["rubricate_judge_failed"] for output in outputs] == [0, 1, 0]


def test_one_rollout_is_scored(roll_out):
    assert roll_out("plum")[0]["reward"] == 0.5


@pytest.mark.parametrize("size", [1, 2])
def test_with_the_judge_down_the_error_is_not_turned_into_zero(roll_out, judge, size):
    judge.status = 503
    with pytest.raises(RubricateError):
        roll_out(*(unique("plum") for _ in range(size)))
