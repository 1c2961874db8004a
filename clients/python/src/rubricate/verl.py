"""verl's custom reward function (`path=pkg://rubricate.verl`, `name=compute_score`), and an agent loop to feed it."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from ._adapter import Adapter, Rollout, Score, field
from ._background import run_blocking
from ._encoding import plain
from ._episodes import ran_out, shown, turns, with_images

# verl adds these when a reward model of its own is enabled.
_ROUTER_ARGUMENTS = ("reward_router_address", "reward_model_tokenizer")
_EPISODE = "rubricate_episode"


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
    The rubric is `ground_truth`, or `extra_info[rubric_key]`. The prompt is `extra_info[prompt_key]`, or else the one
    that `EpisodeLoop` recorded, or the rubric's. `reward_kwargs` are the options of `POST /v1/rewards`.
    """
    info = extra_info or {}
    options = {name: value for name, value in reward_kwargs.items() if name not in _ROUTER_ARGUMENTS}
    # Validation rows have a group size of their own, and nothing else tells them from training rows.
    if row_size := plain(info.get("group_size")):
        options["group_size"] = int(row_size)
    rubric = field(info, rubric_key, "extra_info") if rubric_key else ground_truth
    episode = {"prompt": None, "response": solution_str, **(info.get(_EPISODE) or {})}
    if info.get(prompt_key) is not None:
        episode["prompt"] = info[prompt_key]
    rollout = Rollout(**episode, rubric=rubric, reference=field(info, reference_key, "extra_info"))
    [score] = await Adapter(**options).score([rollout])
    return {"score": score.pop("reward"), **score}


def compute_score_blocking(*arguments: Any, **keywords: Any) -> Score:
    """`compute_score` for reward managers that cannot await, such as `remote`."""
    return run_blocking(compute_score(*arguments, **keywords))


class EpisodeLoop:
    """
    Runs the agent loop class that `loop` names, and records its episode for `compute_score`. verl gives reward
    managers no response mask, but it does copy a loop's `extra_fields` into `extra_info`.
    """

    def __init__(self, loop: str, **arguments: Any) -> None:
        self._loop = resolve_name(loop)(**arguments)

    async def run(self, sampling_params: dict[str, Any], **row: Any) -> Any:
        outputs = await self._loop.run(sampling_params, **row)
        # Of several sequences, verl scores the last.
        output = outputs[-1] if isinstance(outputs, list) else outputs
        tokenizer, ids = self._loop.tokenizer, output.response_ids
        prompt, tool_images = with_images(row["raw_prompt"], (output.multi_modal_data or {}).get("images"))
        episode = {
            "prompt": prompt,
            "response": turns(tokenizer, ids, output.response_mask) + shown(tool_images),
            "tokens": sum(output.response_mask),
            # verl's vLLM server reports both a stop and a cut as "completed".
            "cut": ran_out(ids, self._loop.rollout_config.response_length, tokenizer.all_special_ids),
        }
        output.extra_fields[_EPISODE] = plain(episode)
        return outputs
