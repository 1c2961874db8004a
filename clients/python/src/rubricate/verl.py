"""verl's custom reward function: `path=pkg://rubricate.verl`, `name=compute_score`."""

from collections.abc import Mapping
from typing import Any

from ._adapter import Adapter, Rollout, Score, field
from ._background import run_blocking
from ._encoding import plain

# verl adds these when a reward model of its own is enabled.
_ROUTER_ARGUMENTS = ("reward_router_address", "reward_model_tokenizer")


async def compute_score(
    data_source: Any,
    solution_str: str,
    ground_truth: Any,
    extra_info: Mapping[str, Any] | None = None,
    *,
    prompt_key: str = "prompt",
    rubric_key: str | None = None,
    reference_key: str | None = None,
    **reward_kwargs: Any,
) -> Score:
    """
    The rubric is `ground_truth`, or `extra_info[rubric_key]`. verl passes no prompt, so it comes from
    `extra_info[prompt_key]` or from the rubric. `reward_kwargs` are the options of `POST /v1/rewards`.
    """
    info = extra_info or {}
    options = {name: value for name, value in reward_kwargs.items() if name not in _ROUTER_ARGUMENTS}
    # Validation rows have a group size of their own, and nothing else tells them from training rows.
    if row_size := plain(info.get("group_size")):
        options["group_size"] = int(row_size)
    rubric = field(info, rubric_key, "extra_info") if rubric_key else ground_truth
    rollout = Rollout(info.get(prompt_key), solution_str, rubric, field(info, reference_key, "extra_info"))
    [score] = await Adapter(**options).score([rollout])
    return {"score": score.pop("reward"), **score}


def compute_score_blocking(*arguments: Any, **keywords: Any) -> Score:
    """`compute_score` for reward managers that cannot await, such as `remote`."""
    return run_blocking(compute_score(*arguments, **keywords))
