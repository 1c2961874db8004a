"""Reward functions for TRL's `GRPOTrainer`."""

from collections.abc import Callable, Sequence
from itertools import groupby
from statistics import fmean
from typing import Any

from ._adapter import COMPONENTS, Adapter, Rollout, Score, field
from ._background import run_blocking
from ._episodes import ran_out, turns


class _Reward:
    def __init__(
        self,
        *,
        rubric_column: str | None = "rubric",
        reference_column: str | None = None,
        mask_column: str | None = None,
        name: str = "rubricate",
        **options: Any,
    ) -> None:
        """
        `mask_column` names a copy of `env_mask` among the fields that a `rollout_func` returns. `name` labels the
        metrics. `options` are `url`, `key`, `retries` and those of `POST /v1/rewards`.
        """
        self.__name__ = name
        self._columns = (rubric_column, reference_column, mask_column)
        self._adapter = Adapter(**options)

    async def _scores(
        self,
        prompts: Sequence[Any],
        completions: Sequence[Any],
        completion_ids: Sequence[Sequence[int]] | None = None,
        trainer_state: Any = None,
        log_metric: Callable[[str, float], None] | None = None,
        **columns: Any,
    ) -> list[Score]:
        absent = [None] * len(completions)
        rubrics, references, masks = (field(columns, name, "the dataset") if name else absent for name in self._columns)
        rollouts = [Rollout(*row) for row in zip(prompts, completions, rubrics, references, strict=True)]
        # TRL passes neither its settings nor its tokenizer, but `log_metric` is a method of the trainer.
        trainer = getattr(log_metric, "__self__", None)
        if completion_ids is not None:
            for rollout, ids, mask in zip(rollouts, completion_ids, masks, strict=True):
                _read_tokens(rollout, trainer, ids, mask)
        group_size, rank = _layout(trainer)
        step = getattr(trainer_state, "global_step", None)
        scores = await self._adapter.score(rollouts, offset=rank * len(rollouts), group_size=group_size, step=step)
        if log_metric and scores:
            for metric in (name for name in scores[0] if name != "reward"):
                log_metric(f"{self.__name__}/{metric}", fmean(score[metric] for score in scores))
        return scores


class RubricReward(_Reward):
    """`GRPOTrainer(reward_funcs=RubricReward(run="med-4b"), …)` scores by the dataset's `rubric` column."""

    def __call__(self, prompts: Sequence[Any], completions: Sequence[Any], **columns: Any) -> list[float]:
        return [score["reward"] for score in run_blocking(self._scores(prompts, completions, **columns))]

    def components(self) -> list[Callable[..., list[float]]]:
        """A reward function for each component of `guarded`, as GDPO needs. A batch is scored once for them all."""
        batch: Sequence[Any] | None = None
        scores: list[Score] = []

        def reader(key: str) -> Callable[..., list[float]]:
            def read(prompts: Sequence[Any], completions: Sequence[Any], **columns: Any) -> list[float]:
                nonlocal batch, scores
                # TRL hands each function the same list.
                if completions is not batch:
                    scores, batch = run_blocking(self._scores(prompts, completions, **columns)), completions
                if any(key not in score for score in scores):
                    raise ValueError('Only method="guarded" has components.')
                return [score[key] for score in scores]

            read.__name__ = f"{self.__name__}_{key.removeprefix('reward_')}"
            return read

        return [reader(key) for key in COMPONENTS]


class AsyncRubricReward(_Reward):
    """`RubricReward` that TRL runs alongside other async reward functions."""

    async def __call__(self, prompts: Sequence[Any], completions: Sequence[Any], **columns: Any) -> list[float]:
        return [score["reward"] for score in await self._scores(prompts, completions, **columns)]


def _read_tokens(rollout: Rollout, trainer: Any, ids: Sequence[int], mask: Sequence[int] | None) -> None:
    processor = getattr(trainer, "processing_class", None)
    tokenizer: Any = getattr(processor, "tokenizer", processor)
    if mask is None:
        rollout.tokens = len(ids) - _tool_tokens(trainer, rollout.response)
    elif tokenizer is None:
        raise ValueError("mask_column needs the trainer's tokenizer. Pass on TRL's `log_metric` argument unwrapped.")
    else:
        rollout.response, rollout.tokens = turns(tokenizer, ids, mask), sum(mask)
    if limit := getattr(trainer, "max_completion_length", None):
        ends = [*getattr(trainer, "eos_token_ids", []), tokenizer.eos_token_id, tokenizer.pad_token_id]
        rollout.cut = ran_out(ids, limit, ends)


def _tool_tokens(trainer: Any, completion: Any) -> int:
    """TRL keeps its tool mask from reward functions, so this asks it for the tokens of each run of results again."""
    tokens_of = getattr(trainer, "_get_tool_suffix_ids", None)
    if tokens_of is None or isinstance(completion, str):
        return 0
    runs = groupby(completion, lambda message: message.get("role"))
    return sum(len(tokens_of(list(run))) for role, run in runs if role == "tool")


def _layout(trainer: Any) -> tuple[int | None, int]:
    """The group size and this process's rank."""
    try:
        size = trainer.num_generations if trainer.model.training else trainer.num_generations_eval
        return size, trainer.accelerator.process_index
    except AttributeError:
        return None, 0
