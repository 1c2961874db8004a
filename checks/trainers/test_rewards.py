import asyncio

import numpy as np
import pytest
import torch

from drivers import SIZE, OpenRLHF, Slime, SlimeAdapter, SlimeGroup, Verifiers, Verl
from harness import BREAKS, PROMPT, near, unique
from rollouts import worth


@pytest.fixture(params=[OpenRLHF, Slime, SlimeAdapter, SlimeGroup, Verl, Verifiers])
def trainer(request, options, tmp_path):
    return request.param(options["run"], tmp_path)


def test_a_group_with_a_failure_and_an_empty_answer_reaches_its_advantages(trainer, judge):
    scored = ["", *map(unique, ["apple", "pear", "plum", "apple plum", "fig", "apple pear plum"])]
    outputs = asyncio.run(trainer.group([BREAKS, *scored]))
    expected = [worth(each) for each in scored]
    assert [trainer.reward(each) for each in outputs] == near([sum(expected) / 7, *expected])
    advantages = trainer.advantages(outputs)
    assert abs(advantages[0]) < 1e-4
    assert advantages[1] < 0 < advantages[-1]
    assert set(judge.graded) == {BREAKS, *scored[1:]}
    assert all(PROMPT in question and "im_start" not in question for question in judge.asked)


@pytest.mark.parametrize("response", ["apple", "apple pear plum"], ids=["7/20", "whole number"])
def test_eight_tied_rewards_have_advantage_exactly_zero(trainer, response):
    outputs = asyncio.run(trainer.group([response] * SIZE))
    assert [trainer.reward(each) for each in outputs] == near([worth(response)] * SIZE)
    assert trainer.advantages(outputs) == [0.0] * SIZE


def test_unrounded_ties_would_give_openrlhf_a_false_advantage(options, tmp_path):
    trainer = OpenRLHF(options["run"], tmp_path)
    outputs = asyncio.run(trainer.group(["apple"] * SIZE))
    advantages = trainer.advantages([{**each, "reward": [7 / 20]} for each in outputs])
    print("advantage of eight unrounded rewards of 7/20:", advantages[0])
    assert abs(advantages[0]) > 0.1


def test_openrlhf_grades_only_the_response_when_it_cuts_the_prompt(options, judge, tmp_path):
    response = unique("plum")
    trainer = OpenRLHF(options["run"], tmp_path, max_length=64 + 12)
    assert trainer.reward(asyncio.run(trainer.rollout(response))) == 0.5
    assert judge.graded == [response]


def test_with_the_judge_down_the_trainer_gets_errors_and_no_rewards(trainer, judge, monkeypatch):
    judge.status = 503
    if type(trainer) is Slime:
        # Its ten tries would take three minutes.
        monkeypatch.setattr(trainer.hub.remote_rm, "__defaults__", (2,))
    outputs = asyncio.run(trainer.group([unique("apple") for _ in range(SIZE)]))
    assert judge.asked
    if isinstance(trainer, OpenRLHF):
        # It logs the error and keeps None.
        assert [trainer.reward(each) for each in outputs] == [None] * SIZE
    else:
        for output in outputs:
            assert isinstance(output, Exception)
            assert any(sign in str(output) for sign in ("502", "response_unscored", "too_many_failures"))


def test_verls_gdpo_advantage_reads_the_components(options, tmp_path):
    from verl.trainer.ppo.core_algos import compute_gdpo_outcome_advantage

    keys = "reward_credit,reward_waste,reward_wrong,reward_bait,reward_unanswered,reward_length,reward_veto"
    trainer = Verl(options["run"], tmp_path, "algorithm.adv_estimator=gdpo", f"+algorithm.gdpo_reward_keys=[{keys}]")
    outputs = asyncio.run(trainer.group([BREAKS, "", "plum WASTES", "plum", "apple", "pear", "fig", "apple plum"]))
    # As verl's agent loop gathers them.
    extras = [each["reward_extra_info"] for each in outputs]
    columns = {key: np.array([each[key] for each in extras]) for key in extras[0]}
    mask = torch.ones(SIZE, 1, dtype=torch.long)
    advantages, _ = compute_gdpo_outcome_advantage(
        # No total, so any advantage comes from the components.
        token_level_rewards=torch.zeros(SIZE, 1),
        response_mask=mask,
        index=np.zeros(SIZE),
        config=trainer.config.algorithm,
        non_tensor_batch=columns,
        batch={"prompts": mask, "attention_mask": mask.repeat(1, 2)},
    )
    filled, empty, wasteful, plum, apple, pear, fig, both = advantages.flatten().tolist()
    assert abs(filled) < 1e-3
    assert empty < fig < pear < apple < plum < both
    assert wasteful < plum
