"""
Each trainer's released code, from a finished rollout to its advantage, set up by the recipe in examples/trainers.
Only the generation engine and the GPU libraries are stand-ins.
"""

import asyncio
import json
import runpy
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import SimpleNamespace as Bag
from unittest.mock import MagicMock

import numpy as np
import pyarrow as pa
import pytest
import torch
import yaml
from transformers import AutoTokenizer

from rollouts import CHAT, EXAMPLES, MODEL, RUBRIC, arguments_of, value_of

SIZE = 8


@cache
def tokenizer():
    return AutoTokenizer.from_pretrained(MODEL)


def templated_prompt() -> str:
    return tokenizer().apply_chat_template(CHAT, tokenize=False, add_generation_prompt=True)


def tokens_of(response: str) -> list[int]:
    return [*tokenizer().encode(response), tokenizer().eos_token_id]


@contextmanager
def standing_in_for(*modules: str):
    """Takes them away afterwards, or accelerate would find this `deepspeed` in TRL's checks."""
    with pytest.MonkeyPatch.context() as patch:
        for name in set(modules) - sys.modules.keys():
            patch.setitem(sys.modules, name, MagicMock(__spec__=None))
        yield


class Driver:
    """`rollout` gives what the trainer keeps of a scored response; the other methods read that."""

    async def group(self, responses, spread_s=0):
        async def arrive(index, response):
            await asyncio.sleep(spread_s * index / (len(responses) - 1))
            return await self.rollout(response)

        return await asyncio.gather(*(arrive(*each) for each in enumerate(responses)), return_exceptions=True)


class OpenRLHF(Driver):
    def __init__(self, run: str, folder: Path, max_length=512):
        from openrlhf.utils.agent import SingleTurnAgentExecutor

        url = value_of("--reward.remote_url", arguments_of("openrlhf.sh", run, folder))
        self.executor = SingleTurnAgentExecutor(url.split(","))
        self.max_length = max_length

    async def rollout(self, response):
        async def generate(*_, **__):
            return Bag(outputs=[Bag(token_ids=tokens_of(response), finish_reason="stop", logprobs=None)])

        sampling, engine = Bag(max_tokens=64, logprobs=None), Bag(generate=generate)
        label = json.dumps(RUBRIC)
        return await self.executor.execute(templated_prompt(), label, sampling, self.max_length, tokenizer(), engine)

    def reward(self, output):
        return output["reward"] and output["reward"][0]

    @standing_in_for("deepspeed", "vllm", "openrlhf.models.actor", "openrlhf.models.model")
    @standing_in_for("openrlhf.trainer.ray.launcher", "openrlhf.trainer.ray.vllm_engine")
    def advantages(self, outputs):
        from openrlhf.trainer.ppo_utils.experience import Experience
        from openrlhf.trainer.ppo_utils.experience_maker import RemoteExperienceMaker
        from openrlhf.trainer.ppo_utils.samples_generator import SamplesGenerator

        samples = [SamplesGenerator._process_response_into_experience(None, each) for each in outputs]
        for index, sample in enumerate(samples):
            sample.index = [index]
        batch = Experience.concat_experiences(samples, tokenizer().pad_token_id)
        batch.kl = torch.zeros(batch.action_mask.shape)
        args = Bag(
            algo=Bag(advantage=Bag(estimator="group_norm", gamma=1.0)),
            rollout=Bag(n_samples_per_prompt=SIZE),
            reward=Bag(clip_range=(-10, 10)),
        )
        maker = RemoteExperienceMaker(None, None, None, None, Bag(value=0.0), Bag(args=args), tokenizer())
        return maker.compute_advantages_and_returns([batch])[0].info["return"].tolist()


class Slime(Driver):
    recipe = "slime-url.sh"

    def __init__(self, run: str, folder: Path):
        self.hub = pytest.importorskip("slime.rollout.rm_hub", reason="no slime checkout was given")
        flags = arguments_of(self.recipe, run, folder)
        config = value_of("--custom-config-path", flags)
        self.args = Bag(
            **{
                name: value_of(f"--{name.replace('_', '-')}", flags) for name in ("rm_type", "rm_url", "custom_rm_path")
            },
            **(yaml.safe_load((folder / config).read_text()) if config else {}),
            n_samples_per_prompt=int(value_of("--n-samples-per-prompt", flags)),
            reward_key=None,
            rollout_batch_size=1,
            advantage_estimator="grpo",
            rewards_normalization=True,
            grpo_std_normalization=True,
        )

    def sample(self, response):
        text = tokenizer().decode(tokens_of(response))
        return self.hub.Sample(group_index=0, prompt=templated_prompt(), response=text, label=RUBRIC)

    async def rollout(self, response):
        sample = self.sample(response)
        sample.reward = await self.hub.async_rm(self.args, sample)
        return sample

    def reward(self, sample):
        return sample.get_reward_value(self.args)

    @standing_in_for("sglang.srt.constants", "slime.utils.logging_utils")
    @standing_in_for(
        *(f"slime.backends.sglang_utils.{name}" for name in ("external", "sglang_config", "sglang_engine"))
    )
    def advantages(self, samples):
        from slime.ray.rollout import RolloutManager

        manager = Bag(args=self.args, custom_reward_post_process_func=None)
        return RolloutManager.__ray_actor_class__._post_process_rewards(manager, samples)[1]


class SlimeAdapter(Slime):
    recipe = "slime-group.sh"


class SlimeGroup(SlimeAdapter):
    async def group(self, responses):
        samples = [self.sample(each) for each in responses]
        try:
            rewards = await self.hub.batched_async_rm(self.args, samples)
        except Exception as error:
            return [error] * len(samples)
        for sample, reward in zip(samples, rewards, strict=True):
            sample.reward = reward
        return samples


class Verl(Driver):
    def __init__(self, run: str, folder: Path, *overrides: str):
        import verl
        from hydra import compose, initialize_config_dir

        with initialize_config_dir(str(Path(verl.__file__).parent / "trainer/config"), version_base=None):
            self.config = compose("ppo_trainer", overrides=[*arguments_of("verl.sh", run, folder)[2:], *overrides])

    async def rollout(self, response):
        from verl import DataProto
        from verl.trainer.ppo.reward import load_reward_manager

        row = {"data_source": "fruit", "reward_model": {"ground_truth": RUBRIC}, "extra_info": {"prompt": CHAT}}
        # Through Arrow and pandas, as a Parquet file's rows come.
        columns = pa.Table.from_pylist([row]).to_pandas()
        ids = torch.tensor([tokens_of(response)])
        tensors = {"responses": ids, "attention_mask": torch.ones_like(ids)}
        data = DataProto.from_dict(tensors, {name: columns[name].to_numpy(dtype=object) for name in row})
        return await load_reward_manager(self.config, tokenizer()).run_single(data)

    def reward(self, output):
        return output["reward_score"]

    def advantages(self, outputs):
        from verl.trainer.ppo.core_algos import compute_grpo_outcome_advantage

        rewards = torch.tensor([[self.reward(each)] for each in outputs])
        return compute_grpo_outcome_advantage(rewards, torch.ones_like(rewards), np.zeros(SIZE))[0].flatten().tolist()


class Verifiers(Driver):
    def __init__(self, run: str, folder: Path):
        import verifiers.v1 as vf

        (folder / "rows.jsonl").write_text(json.dumps({"prompt": CHAT, "rubric": RUBRIC}))
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("RUN", run)
            patch.setenv("ROWS", str(folder / "rows.jsonl"))
            [self.task] = runpy.run_path(str(EXAMPLES / "verifiers_taskset.py"))["RubricTaskset"](vf.TasksetConfig())

    async def rollout(self, response):
        import verifiers.v1 as vf
        from verifiers.v1.graph import MessageNode

        nodes = [
            MessageNode(message=CHAT[0]),
            MessageNode(message=vf.AssistantMessage(content=response), parent=0, sampled=True),
        ]
        trace = vf.Trace(task={"type": "RubricTask", "data": self.task.data}, agent={"config": {}}, nodes=nodes)
        await self.task.score(trace)
        return trace

    def reward(self, trace):
        return trace.reward

    def advantages(self, traces):
        """verifiers leaves advantages to the trainer, so this is the plain difference from the mean."""
        rewards = torch.tensor([trace.reward for trace in traces])
        return (rewards - rewards.mean()).tolist()
