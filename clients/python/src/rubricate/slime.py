"""slime's custom reward: `--custom-rm-path rubricate.slime.reward`, with or without `--group-rm`."""

from functools import cache
from typing import Any

from ._adapter import Adapter, Rollout, Score
from ._background import all_or_none
from ._episodes import Messages, said, shown, turns, with_images


async def reward(args: Any, samples: Any, **_: Any) -> float | Score | list[float | Score]:
    """Scores one sample or a list. Options come from the `rubricate` mapping in `--custom-config-path`."""
    adapter = Adapter(**(getattr(args, "rubricate", None) or {}))
    if not isinstance(samples, list):
        return await _score(adapter, args, samples)
    return await all_or_none(_score(adapter, args, sample) for sample in samples)


async def _score(adapter: Adapter, args: Any, sample: Any) -> float | Score:
    # Evaluation samples belong to no group.
    size = None if sample.group_index is None else args.n_samples_per_prompt
    response, tokens = _episode(args, sample)
    prompt, images = with_images(sample.prompt, (getattr(sample, "multimodal_inputs", None) or {}).get("images"))
    if images:
        # A templated prompt has no place for them.
        response = shown(images) + (response if isinstance(response, list) else [said(response)])
    cut = getattr(getattr(sample, "status", None), "value", None) == "truncated"
    rollout = Rollout(prompt, response, sample.label, tokens=tokens, cut=cut)
    score = await adapter.score_templated(rollout, group_size=size)
    return score if getattr(args, "reward_key", None) else score["reward"]


def _episode(args: Any, sample: Any) -> tuple[str | Messages, int | None]:
    """The response, split by its loss mask where that tells who wrote what, and the count of the policy's tokens."""
    mask = getattr(sample, "loss_mask", None) or []
    # With these flags, slime also masks what the policy wrote before its weights were last updated.
    hides_policy = all(getattr(args, flag, False) for flag in ("partial_rollout", "mask_offpolicy_in_partial_rollout"))
    if not any(mask) or (hides_policy and not mask[0]):
        return sample.response, getattr(sample, "response_length", None)
    if all(mask):
        return [said(sample.response)], len(mask)
    return turns(_tokenizer(args.hf_checkpoint), sample.tokens[-len(mask) :], mask), sum(mask)


@cache
def _tokenizer(checkpoint: str) -> Any:
    from slime.utils.processing_utils import load_tokenizer  # type: ignore[import-not-found]

    # As slime's own rollout loads it.
    return load_tokenizer(checkpoint, trust_remote_code=True)
