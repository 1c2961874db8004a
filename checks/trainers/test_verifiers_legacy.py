"""Whole rollouts of verifiers 0.3.1, with a scripted policy on loopback."""

import asyncio
import json
import runpy

import pytest
import verifiers as vf
from datasets import Dataset

from episodes import ANSWER, ARGUMENTS, CLAIM, QUESTION, add, call_message, chat_server, rubric, worth_when_cut
from harness import BREAKS, PROMPT, near, serving, unique
from rollouts import EXAMPLES, RUBRIC
from rubricate import RubricateError
from rubricate.verifiers_legacy import RubricateRubric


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


@pytest.mark.parametrize(
    ("turns", "worth"),
    [
        ([(call_message("add", ARGUMENTS), "tool_calls"), ({"content": ANSWER}, "stop")], 1),
        ([(call_message("add", ARGUMENTS), "tool_calls"), ({"content": "So it"}, "length")], near(worth_when_cut(0.5))),
        ([({"content": CLAIM}, "stop")], 0),
    ],
    ids=["call", "cut", "claim"],
)
def test_a_tool_environment_is_scored_whole(options, sent, monkeypatch, turns, worth):
    monkeypatch.setenv("POLICY_KEY", "unused")
    info = json.dumps({"rubric": rubric(arguments=ARGUMENTS, min=1)})
    scorer = RubricateRubric(run=options["run"], length_penalty={"start": 1000, "end": 2000, "max": 0.5})
    env = vf.ToolEnv(dataset=Dataset.from_list([{"question": QUESTION, "info": info}]), tools=[add], rubric=scorer)
    left = list(turns)
    with chat_server(lambda _: left.pop(0)) as url:
        client = vf.ClientConfig(api_base_url=url, api_key_var="POLICY_KEY")
        output = asyncio.run(env.run_rollout(env.get_dataset()[0], client, "policy", {}))
    assert output["reward"] == worth
    [one] = sent
    assert (len(one["response"]), one["length"]) == (2 * len(turns) - 1, 5 * len(turns))
    assert (one["response"][-1].get("finish_reason") == "length") == (turns[-1][1] == "length")
