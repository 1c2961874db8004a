"""slime's custom reward: `--custom-rm-path rubricate.slime.reward`, with or without `--group-rm`."""

from typing import Any

from ._adapter import Adapter, Score
from ._background import all_or_none
from ._encoding import encode


async def reward(args: Any, samples: Any, **_: Any) -> float | Score | list[float | Score]:
    """Scores one sample or a list. Options come from the `rubricate` mapping in `--custom-config-path`."""
    adapter = Adapter(**(getattr(args, "rubricate", None) or {}))
    if not isinstance(samples, list):
        return await _score(adapter, args, samples)
    return await all_or_none(_score(adapter, args, sample) for sample in samples)


async def _score(adapter: Adapter, args: Any, sample: Any) -> float | Score:
    # Evaluation samples belong to no group.
    size = None if sample.group_index is None else args.n_samples_per_prompt
    query = {**adapter.settings(group_size=size), "reply": "object"}
    body = encode({"prompt": sample.prompt, "response": sample.response, "label": sample.label})
    # slime's prompts are templated, and only its own route reads the conversation back out of them.
    score: Score = await adapter.connection.send(
        "POST", "/v1/trainers/slime", body, query=query, deadline_s=query["deadline_s"]
    )
    return score if getattr(args, "reward_key", None) else score["reward"]
