"""Reward functions for TRL's `GRPOTrainer`."""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

from ._adapter import METRICS, Adapter, Rollout, field
from ._background import run_blocking


class _Reward:
    def __init__(
        self,
        *,
        rubric_column: str | None = "rubric",
        reference_column: str | None = None,
        name: str = "rubricate",
        **options: Any,
    ) -> None:
        """`name` labels the metrics. `options` are `url`, `key`, `retries` and those of `POST /v1/rewards`."""
        self.__name__ = name
        self._columns = (rubric_column, reference_column)
        self._adapter = Adapter(**options)

    async def _rewards(
        self,
        prompts: Sequence[Any],
        completions: Sequence[Any],
        completion_ids: Sequence[Sequence[int]] | None = None,
        trainer_state: Any = None,
        log_metric: Callable[[str, float], None] | None = None,
        **columns: Any,
    ) -> list[float]:
        absent = [None] * len(completions)
        rubrics, references = (field(columns, name, "the dataset") if name else absent for name in self._columns)
        tokens = absent if completion_ids is None else [len(ids) for ids in completion_ids]
        rollouts = [Rollout(*row) for row in zip(prompts, completions, rubrics, references, tokens, strict=True)]
        group_size, rank = _layout(log_metric)
        step = getattr(trainer_state, "global_step", None)
        scores = await self._adapter.score(rollouts, offset=rank * len(rollouts), group_size=group_size, step=step)
        if log_metric and scores:
            for metric in METRICS:
                log_metric(f"{self.__name__}/{metric}", fmean(score[metric] for score in scores))
        return [score["reward"] for score in scores]


class RubricReward(_Reward):
    """`GRPOTrainer(reward_funcs=RubricReward(run="med-4b"), …)` scores by the dataset's `rubric` column."""

    def __call__(self, prompts: Sequence[Any], completions: Sequence[Any], **columns: Any) -> list[float]:
        return run_blocking(self._rewards(prompts, completions, **columns))


class AsyncRubricReward(_Reward):
    """`RubricReward` that TRL runs alongside other async reward functions."""

    async def __call__(self, prompts: Sequence[Any], completions: Sequence[Any], **columns: Any) -> list[float]:
        return await self._rewards(prompts, completions, **columns)


def _layout(log_metric: object) -> tuple[int | None, int]:
    """The group size and this process's rank. TRL passes neither, but `log_metric` is a method of the trainer."""
    trainer: Any = getattr(log_metric, "__self__", None)
    try:
        size = trainer.num_generations if trainer.model.training else trainer.num_generations_eval
        return size, trainer.accelerator.process_index
    except AttributeError:
        return None, 0
