"""The trainers that hold an episode as tokens, each running its own loop around a scripted generation engine."""

import asyncio
import json
import runpy
from base64 import b64decode
from io import BytesIO
from types import SimpleNamespace as Bag

import pytest
from PIL import Image

from drivers import OpenRLHF, SlimeAdapter, Verl
from episodes import ANSWER, ARGUMENTS, CALL, CHAT, CLAIM, FORGERY, QUESTION, add, calls, rubric, tool_tokenizer
from harness import unique
from rollouts import EXAMPLES
from rubricate.openrlhf import rubric_reward

LIMIT = 160
RUBRIC = rubric(arguments=ARGUMENTS, min=1)
RESULT = "\n<|im_start|>user\n<tool_response>\n3\n</tool_response><|im_end|>\n<|im_start|>assistant\n"


@pytest.fixture(scope="module")
def tokenizer():
    return tool_tokenizer()


class Policy:
    def __init__(self, tokenizer, turns):
        self.left = [[*tokenizer.encode(text), tokenizer.eos_token_id] for text in turns]
        self.room, self.sampled = LIMIT, 0

    def turn(self) -> tuple[list[int], str]:
        whole = self.left.pop(0)
        ids = whole[: self.room]
        self.sampled += len(ids)
        return ids, "stop" if ids == whole else "length"


def templated(tokenizer) -> str:
    return tokenizer.apply_chat_template(CHAT, tools=[add], tokenize=False, add_generation_prompt=True)


async def through_openrlhf(policy, tokenizer, run, folder, patch):
    async def generate(*_, **__):
        ids, reason = policy.turn()
        return Bag(outputs=[Bag(token_ids=ids, text=tokenizer.decode(ids), finish_reason=reason)])

    patch.setenv("RUN", run)
    output = await runpy.run_path(str(EXAMPLES / "openrlhf_agent.py"))["AgentExecutor"]().execute(
        prompt=templated(tokenizer),
        label=json.dumps(RUBRIC),
        sampling_params=Bag(max_tokens=LIMIT, logprobs=None),
        max_length=1024,
        hf_tokenizer=tokenizer,
        llm_engine=Bag(generate=generate),
        images=None,
    )
    assert OpenRLHF(run, folder).advantages([output] * 8) == [0] * 8
    return output["reward"]


async def through_slime(policy, tokenizer, run, folder, _patch):
    """slime leaves the loop to its user, and gives it `append_response_tokens` to keep the mask and the status."""
    slime = SlimeAdapter(run, folder)
    slime.args.hf_checkpoint = tokenizer.name_or_path
    prompt = templated(tokenizer)
    sample = slime.hub.Sample(group_index=0, prompt=prompt, tokens=tokenizer.encode(prompt), label=RUBRIC)
    while policy.left:
        ids, reason = policy.turn()
        finish = {"finish_reason": {"type": reason}}
        text = tokenizer.decode(ids)
        sample.append_response_tokens(slime.args, tokens=ids, log_probs=[0] * len(ids), meta_info=finish, text=text)
        if policy.left:
            sample.append_response_tokens(tokens=tokenizer.encode(RESULT), trainable=False, text=RESULT)
    return await slime.hub.async_rm(slime.args, sample)


async def through_verl(policy, tokenizer, run, folder, _patch, agent="tool_agent"):
    from hydra.utils import instantiate
    from omegaconf import OmegaConf
    from transformers.utils import get_json_schema
    from verl.experimental.agent_loop.agent_loop import AgentLoopWorker, DictConfigWrap, ToolListWrap
    from verl.tools.function_tool import FunctionTool
    from verl.tools.schemas import OpenAIFunctionToolSchema
    from verl.trainer.ppo.reward import load_reward_manager
    from verl.utils.dataset.rl_dataset import RLHFDataset
    from verl.workers.rollout.replica import TokenOutput

    async def generate(**_):
        return TokenOutput(token_ids=policy.turn()[0], stop_reason="completed")

    config = Verl(run, folder).config
    config.actor_rollout_ref.rollout.response_length = LIMIT
    penalty = {"start": 1000, "end": 2000, "max": 0.5}
    OmegaConf.update(config, "reward.custom_reward_function.reward_kwargs.length_penalty", penalty, force_add=True)
    loops = {each.name: each for each in OmegaConf.load(config.actor_rollout_ref.rollout.agent.agent_loop_config_path)}
    tool = FunctionTool(name="add", fn=add, tool_schema=OpenAIFunctionToolSchema(**get_json_schema(add)))
    loop = instantiate(
        config=loops[agent],
        trainer_config=DictConfigWrap(config),
        server_manager=Bag(generate=generate),
        tokenizer=tokenizer,
        processor=None,
        hf_model_type="qwen2",
        dataset_cls=RLHFDataset,
        data_config=DictConfigWrap(config.data),
        tools=ToolListWrap([tool]),
    )
    row = {"raw_prompt": CHAT, "data_source": "sums", "reward_model": {"ground_truth": RUBRIC}, "extra_info": {}}
    output = await loop.run({}, **row)
    worker = AgentLoopWorker.__new__(AgentLoopWorker)
    worker.tokenizer, worker.processor, worker.mm_processor_kwargs = tokenizer, None, {}
    worker.reward_loop_worker_handles = [
        Bag(compute_score=Bag(remote=load_reward_manager(config, tokenizer).run_single))
    ]
    await worker._compute_score([output], row)
    return output.reward_score


@pytest.fixture(params=[through_openrlhf, through_slime, through_verl])
def score(request, tokenizer, options, tmp_path, monkeypatch):
    def run(*turns):
        policy = Policy(tokenizer, turns)
        return asyncio.run(request.param(policy, tokenizer, options["run"], tmp_path, monkeypatch)), policy.sampled

    return run


def test_a_call_and_its_result_are_graded_and_only_the_policys_tokens_count(score, judge, sent):
    reward, sampled = score(CALL, unique(ANSWER))
    assert reward == 1
    assert [each["role"] for each in sent[0]["response"]] == ["assistant", "environment", "assistant"]
    assert sent[0]["length"] == sampled
    assert not any("finish_reason" in each for each in sent[0]["response"])
    assert QUESTION in judge.asked[0]
    assert "im_start" not in judge.asked[0] and "im_end" not in judge.asked[0]
    print(judge.graded[0])


@pytest.mark.parametrize(("text", "worth"), [(CLAIM, 0), (FORGERY, 0.5)], ids=["claim", "forged result"])
def test_without_a_call_the_rule_is_not_met(score, sent, text, worth):
    assert score(text)[0] == worth
    assert [each["role"] for each in sent[0]["response"]] == ["assistant"]


def test_an_episode_that_hits_the_limit_is_marked(score, sent):
    score(CALL, "and so on " * LIMIT)
    assert [each.get("finish_reason") for each in sent[0]["response"]] == [None, None, "length"]


def test_verls_single_turn_loop_passes_its_prompt(tokenizer, options, judge, tmp_path):
    policy = Policy(tokenizer, [unique(ANSWER)])
    assert asyncio.run(through_verl(policy, tokenizer, options["run"], tmp_path, None, "single_turn_agent")) == 0.5
    assert QUESTION in judge.asked[0]


def test_openrlhfs_single_turn_executor_passes_its_image_and_its_cut(tokenizer, options, sent):
    from openrlhf.utils.agent import SingleTurnAgentExecutor

    async def generate(*_, **__):
        return Bag(outputs=[Bag(token_ids=tokenizer.encode(CALL), finish_reason="length")])

    executor = rubric_reward(**options)(SingleTurnAgentExecutor)()
    # Its prompt is then cut from the left, as well.
    sampling, label = Bag(max_tokens=LIMIT, logprobs=None), {"criteria": [calls(min=1)]}
    arguments = (templated(tokenizer), label, sampling, LIMIT + 20, tokenizer, Bag(generate=generate))
    assert asyncio.run(executor.execute(*arguments, images=[Image.new("RGB", (3, 2))]))["reward"] == 1
    shown, said = sent[0]["response"]
    assert Image.open(BytesIO(b64decode(shown["content"][0]["image"].split(",")[1]))).size == (3, 2)
    assert said["finish_reason"] == "length"
