"""Rewards for an OpenRLHF agent executor, in the file that `--train.agent_func_path` names."""

from collections.abc import Callable
from typing import Any

from ._adapter import Adapter, Rollout
from ._episodes import Messages, shown, turns


def rubric_reward(**options: Any) -> Callable[[type], type]:
    """
    Decorates an executor class, so that each finished episode is scored by its label. The score is added to the
    environment's own reward. `options` are `url`, `key`, `retries` and those of `POST /v1/rewards`.
    """
    adapter = Adapter(**options)

    def decorate(executor: Any) -> type:
        class Scored(executor):  # type: ignore[misc]
            async def execute(
                self,
                prompt: str,
                label: Any,
                sampling_params: Any,
                max_length: int,
                hf_tokenizer: Any,
                *more: Any,
                **named: Any,
            ) -> dict[str, Any]:
                output: dict[str, Any] = await super().execute(
                    prompt, label, sampling_params, max_length, hf_tokenizer, *more, **named
                )
                tokens = sum(end - start for start, end in output["action_ranges"])
                episode = _episode(output, hf_tokenizer)
                logs = await adapter.score_templated(
                    Rollout(prompt, episode, label, tokens=tokens, cut=output.get("truncated", False))
                )
                reward = logs.pop("reward")
                return {
                    **output,
                    **{name: float(output.get(name) or 0) + reward for name in ("reward", "scores")},
                    "extra_logs": {**(output.get("extra_logs") or {}), **logs},
                }

        return Scored

    return decorate


def _episode(output: dict[str, Any], tokenizer: Any) -> Messages:
    ids = output["observation_tokens"]
    mask = [False] * len(ids)
    for start, end in output["action_ranges"]:
        mask[start:end] = [True] * (end - start)
    messages = turns(tokenizer, ids, mask)
    if output.get("images"):
        from openrlhf.utils.vlm_utils import load_images  # type: ignore[import-not-found]

        # The first run is the prompt, with placeholder tokens for these.
        return shown(load_images(output["images"])) + messages[1:]
    # The first run is the prompt, perhaps cut from the left, unless the environment's `reset` rewrote it.
    return messages[1:] if output["prompt"].endswith(messages[0]["content"]) else messages
