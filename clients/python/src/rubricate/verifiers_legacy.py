"""A `Rubric` for the environments of verifiers 0.3 and earlier."""

from collections.abc import Callable
from typing import Any

import verifiers

from ._adapter import COMPONENTS, METRICS, Adapter, Rollout, field


class RubricateRubric(verifiers.Rubric):  # type: ignore[misc]
    """
    Scores by each row's `info["rubric"]`. `Rubric` turns an exception in a reward function into 0.0, so the service
    is called before those functions run, where an error still reaches the trainer.
    """

    def __init__(self, *, rubric_key: str | None = "rubric", reference_key: str | None = None, **options: Any) -> None:
        """`options` are `url`, `key`, `retries` and those of `POST /v1/rewards`."""
        super().__init__()
        self._keys = (rubric_key, reference_key)
        self._adapter = Adapter(**options)
        self.add_reward_func(_reader("reward"))
        for metric in METRICS + (COMPONENTS if options.get("method") in (None, "guarded") else ()):
            self.add_metric(_reader(metric))

    async def score_rollout(self, state: Any) -> None:
        await self._fetch_scores([state], group_size=None)
        await super().score_rollout(state)

    async def score_group(self, states: list[Any]) -> None:
        await self._fetch_scores(states, group_size=len(states))
        await super().score_group(states)

    async def _fetch_scores(self, states: list[Any], group_size: int | None) -> None:
        rollouts = []
        for state in states:
            rubric, reference = (field(state.get("info") or {}, key, "the row's info") for key in self._keys)
            steps = state.get("trajectory") or []
            # The state's own `is_truncated` also holds when an earlier turn was cut and the episode went on.
            cut = bool(state.get("prompt_too_long") or (steps and steps[-1].get("is_truncated")))
            rollouts.append(Rollout(state["prompt"], state["completion"] or "", rubric, reference, _tokens(steps), cut))
        for state, score in zip(states, await self._adapter.score(rollouts, group_size=group_size), strict=True):
            state["rubricate"] = score


def _tokens(steps: list[Any]) -> int | None:
    usages = [getattr(step.get("response"), "usage", None) for step in steps]
    return None if None in usages else sum(usage.completion_tokens for usage in usages if usage)


def _reader(name: str) -> Callable[[Any], float]:
    """A reward function that hands on a fetched number."""

    def read(state: Any) -> float:
        return float(state["rubricate"].get(name, 0.0))

    read.__name__ = f"rubricate_{name}"
    return read
