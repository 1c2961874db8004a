"""The components of `guarded`, as each trainer gets them."""

import asyncio
from types import SimpleNamespace

import pytest

from harness import PROMPT, RUBRIC, near, unique
from rubricate import slime, trl, verl

DIMENSION = {"description": "Names [[apple]].", "criteria": [0, 1, 2]}
COMPILED = {**RUBRIC, "dimensions": [DIMENSION]}
# (7/20 + 1) / 2 of credit, and half of the charge for waste.
EXPECTED = {"reward_credit": near(0.675), "reward_waste": near(-0.3), "reward_wrong": 0, "reward_veto": 0}


def components_in(score):
    return {name: value for name, value in score.items() if name.startswith("reward_")}


def test_verl_and_slime_log_components_that_sum_to_the_reward(judge):
    response = unique("apple WASTES")
    by_verl = verl.compute_score_blocking("set", response, COMPILED, {"prompt": PROMPT})
    sample = SimpleNamespace(prompt=PROMPT, response=response, label=COMPILED, group_index=None)
    by_slime = asyncio.run(slime.reward(SimpleNamespace(reward_key="reward"), sample))
    assert {name: by_verl[name] for name in EXPECTED} == EXPECTED
    assert components_in(by_slime) == components_in(by_verl)
    assert sum(components_in(by_verl).values()) == by_verl["score"] == by_slime["reward"]


def test_trl_hands_components_over_apart_from_one_request(judge):
    logged = []
    batch = {
        "prompts": [PROMPT] * 2,
        "completions": [unique("apple WASTES"), ""],
        "rubric": [COMPILED] * 2,
        "log_metric": lambda name, _: logged.append(name),
    }
    rewards = {read.__name__: read(**batch) for read in trl.RubricReward().components()}
    assert rewards["rubricate_credit"] == near([0.675, 0])
    assert rewards["rubricate_waste"] == near([-0.3, 0])
    assert rewards["rubricate_unanswered"] == [0, -1]
    assert logged.count("rubricate/reward_waste") == 1
    with pytest.raises(ValueError, match="guarded"):
        trl.RubricReward(method="explicit").components()[0](**batch)
