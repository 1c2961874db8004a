"""The adapters, called in each trainer's manner. checks/trainers has the trainers' own code call them."""

import asyncio
import pickle
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from types import SimpleNamespace

import pytest

from harness import BREAKS, PROMPT, RUBRIC, Message, TaskData, near, serving, unique
from rubricate import Client, RubricateError, slime, trl, verifiers, verl

CHAT = [{"role": "user", "content": PROMPT}]
TEMPLATED = f"<|im_start|>user\n{PROMPT}<|im_end|>\n<|im_start|>assistant\n"


class Trainer:
    """One rank of a GRPOTrainer."""

    def __init__(self, reward, size, rank=0, eval_size=None):
        self.reward = reward
        self.num_generations, self.num_generations_eval = size, eval_size or size
        self.model = SimpleNamespace(training=eval_size is None)
        self.accelerator = SimpleNamespace(process_index=rank)
        self.metrics = {}

    def log_metric(self, name, value):
        self.metrics[name] = value

    def score(self, completions, prompt=PROMPT, step=0):
        return self.reward(
            prompts=[prompt] * len(completions),
            completions=completions,
            completion_ids=[[0] * len(each) for each in completions],
            rubric=[RUBRIC] * len(completions),
            trainer_state=SimpleNamespace(global_step=step),
            log_metric=self.log_metric,
            log_extra=None,
        )


async def through_trl(options, responses):
    ranks = [Trainer(trl.AsyncRubricReward(**options), len(responses), rank) for rank in range(len(responses))]
    rewards = await asyncio.gather(*(rank.score([each]) for rank, each in zip(ranks, responses, strict=True)))
    return [{"reward": reward, **rank.metrics} for rank, [reward] in zip(ranks, rewards, strict=True)]


async def through_verl(options, responses):
    keywords = {"group_size": len(responses), "reward_router_address": "unused", **options}
    info = {"prompt": CHAT, "num_turns": object()}
    return await asyncio.gather(*(verl.compute_score("set", each, RUBRIC, info, **keywords) for each in responses))


def slime_sample(response, group_index=0):
    return SimpleNamespace(prompt=TEMPLATED, response=f"{response}<|im_end|>", label=RUBRIC, group_index=group_index)


async def through_slime(options, responses):
    args = SimpleNamespace(rubricate=options, n_samples_per_prompt=len(responses), reward_key="reward")
    return await slime.reward(args, [slime_sample(each) for each in responses])


async def through_verifiers(options, responses):
    reward = verifiers.RubricReward(group_size=len(responses), **options)

    async def score(response):
        metrics = {}
        nodes = [SimpleNamespace(parent=None, sampled=True, message=Message(role="assistant", content=response))]
        trace = SimpleNamespace(nodes=nodes, calls=[], usage=None, stop_condition=None, record_metrics=metrics.update)
        return {"reward": await reward(TaskData(prompt=PROMPT, system_prompt=None, rubric=RUBRIC), trace), **metrics}

    return await asyncio.gather(*map(score, responses))


@pytest.fixture
def overlapping(service, judge, monkeypatch):
    """A fill is exact only if its group's requests overlap, which a busy machine does not promise.

    So the others are held back until the one that breaks is being judged. It then stays open, waiting for them.
    """

    def relay(request, body):
        give_up = time.monotonic() + 30
        while BREAKS.encode() not in body and BREAKS not in judge.graded and time.monotonic() < give_up:
            time.sleep(0.005)
        with closing(HTTPConnection(service.removeprefix("http://"))) as connection:
            connection.request("POST", request.path, body, {"authorization": request.headers["authorization"]})
            reply = connection.getresponse()
            return reply.status, reply.headers["content-type"], reply.read().decode()

    with serving(relay) as url:
        monkeypatch.setenv("RUBRICATE_URL", url)
        yield


every_adapter = pytest.mark.parametrize("through", [through_trl, through_verl, through_slime, through_verifiers])


@every_adapter
def test_success_failure_and_empty_response_give_identical_numeric_keys(options, through, overlapping):
    scores = asyncio.run(through(options, [unique("apple pear plum"), BREAKS, ""]))
    assert [list(score) for score in scores] == [list(scores[0])] * 3
    assert {type(value) for score in scores for value in score.values()} == {float}
    # reward, judge_failed, fill_approximate, empty_answer
    assert [list(score.values())[:4] for score in scores] == [[1, 0, 0, 0], [0.5, 1, 0, 0], [0, 0, 0, 1]]


@every_adapter
def test_rewards_are_rounded_for_float32(options, through):
    [score] = asyncio.run(through(options, ["apple"]))
    assert next(iter(score.values())) == 22938 / 65536


@every_adapter
@pytest.mark.parametrize(("status", "code"), [(500, "response_unscored"), (401, "judge_auth_failed")])
def test_with_the_judge_down_there_is_an_error_and_no_reward(options, judge, through, status, code):
    judge.status = status
    with pytest.raises(RubricateError, match=code):
        asyncio.run(through({**options, "retries": 0}, [unique("apple"), unique("pear")]))


@every_adapter
def test_a_misspelt_option_or_a_null_reward_is_refused(options, through):
    with pytest.raises(RubricateError, match="thinkng"):
        asyncio.run(through({**options, "thinkng": "none"}, ["apple"]))
    with pytest.raises(ValueError, match="on_failure"):
        asyncio.run(through({**options, "on_failure": "null"}, ["apple"]))


def test_trl_grades_what_the_policy_said_in_a_conversation(options, judge):
    answer = unique("apple")
    completion = [
        {"role": "assistant", "tool_calls": [{"type": "function", "function": {"name": "look"}}]},
        {"role": "tool", "content": "fig"},
        {"role": "assistant", "content": answer, "reasoning_content": "pear"},
    ]
    reward = pickle.loads(pickle.dumps(trl.RubricReward(**options)))
    assert Trainer(reward, 1).score([completion], prompt=CHAT) == near([0.35])
    assert all(text in judge.graded[0] for text in ("look", "fig", answer))


def test_trl_fills_from_the_whole_of_a_group_that_spans_ranks(options):
    slices = [["plum", "apple"], ["pear", "plum pear"], [BREAKS, "apple pear plum"]]
    with ThreadPoolExecutor(3) as ranks:
        rewards = ranks.map(lambda rank: Trainer(trl.RubricReward(**options), 6, rank).score(slices[rank]), range(3))
    assert list(rewards)[2] == near([(0.5 + 0.35 + 0.15 + 0.65 + 1) / 5, 1])


def test_trl_keeps_apart_two_groups_of_one_prompt(options):
    rewards = Trainer(trl.RubricReward(**options), 2).score(["plum", BREAKS, BREAKS, "pear"])
    assert rewards == near([0.5, 0.5, 0.15, 0.15])


def test_trl_keeps_steps_apart(options):
    reward = trl.RubricReward(deadline_s=1, **options)
    Trainer(reward, 3).score(["plum"], step=1)
    trainer = Trainer(reward, 3)
    assert trainer.score(["pear", BREAKS], step=2) == near([0.15, 0.15])
    assert trainer.metrics["rubricate/fill_approximate"] == 0.5


def test_trl_uses_the_evaluation_group_size_in_evaluation(options):
    trainer = Trainer(trl.RubricReward(deadline_s=5, **options), 8, eval_size=2)
    assert trainer.score(["plum", BREAKS]) == [0.5, 0.5]
    assert trainer.metrics["rubricate/fill_approximate"] == 0


def test_trl_penalises_length_by_its_token_counts(options):
    reward = trl.RubricReward(length_penalty={"start": 4, "end": 12, "max": 0.5}, **options)
    assert Trainer(reward, 2).score(["plum", "plum    "]) == [0.5, 0.25]


def test_trl_names_a_missing_column(options):
    with pytest.raises(ValueError, match=r'no "rubrics" in the dataset. It has: rubric'):
        Trainer(trl.RubricReward(rubric_column="rubrics", **options), 1).score(["plum"])


def test_verl_finds_the_prompt_and_rubric_where_it_is_told(options):
    info = {"question": PROMPT, "marks": RUBRIC}
    keys = {"prompt_key": "question", "rubric_key": "marks"}
    assert verl.compute_score_blocking("set", "plum", "42", info, **keys, **options)["score"] == 0.5
    assert verl.compute_score_blocking("set", "plum", {"prompt": CHAT, "rubric": RUBRIC}, **options)["score"] == 0.5
    with pytest.raises(RubricateError, match="The prompt is missing"):
        verl.compute_score_blocking("set", "plum", RUBRIC, **options)


def test_verl_lets_a_row_set_its_group_size(options, overlapping):
    async def validate():
        info = {"prompt": PROMPT, "group_size": 2.0}
        keywords = {"group_size": 8, "deadline_s": 5, **options}
        return await asyncio.gather(
            *(verl.compute_score("", each, RUBRIC, info, **keywords) for each in (BREAKS, "plum"))
        )

    assert asyncio.run(validate())[0].items() >= {"score": 0.5, "judge_failed": 1, "fill_approximate": 0}.items()


def test_slime_scores_one_sample_with_nested_options_and_no_template_tokens(options, judge):
    penalty = {"unit": "characters", "start": 0, "end": 1, "max": 0.25}
    args = SimpleNamespace(rubricate={**options, "length_penalty": penalty, "reasons": False}, reward_key=None)
    assert asyncio.run(slime.reward(args, slime_sample(unique("plum"), group_index=None))) == 0.25
    assert "im_start" not in judge.asked[0]


def test_an_alarm_reaches_the_metrics_and_is_raised_as_a_warning(options):
    client = Client()
    tied = [{"prompt": f"{PROMPT} {index}", "rubric": RUBRIC, "responses": ["", ""]} for index in range(40)]
    client.rewards(tied, **options)
    while not client.request("GET", f"/v1/runs/{options['run']}")["alarms"]:
        time.sleep(0.05)
    with pytest.warns(UserWarning, match="At step 0: 100.0% of recent groups"):
        [score] = asyncio.run(through_verl(options, ["apple"]))
    assert (score["alarm_tied_groups"], score["alarm_runaway_length"]) == (1, 0)
