"""A reward for a `verifiers.v1` task."""

from itertools import takewhile
from typing import Any

from ._adapter import METRICS, Adapter, Rollout, field


class RubricReward:
    """Await it with `(task, trace)` in a `@vf.reward` method. It scores by the task data's `rubric` field."""

    def __init__(self, *, rubric_key: str | None = "rubric", reference_key: str | None = None, **options: Any) -> None:
        """`options` are `url`, `key`, `retries` and those of `POST /v1/rewards`."""
        self._keys = (rubric_key, reference_key)
        self._adapter = Adapter(**options)

    async def __call__(self, task: Any, trace: Any) -> float:
        rubric, reference = (field(dict(task), key, "the task's data") for key in self._keys)
        # With subagents, the trace also holds their messages, which are no part of the answer.
        response = trace.assistant_messages if trace.root_reply is None else trace.root_reply
        [score] = await self._adapter.score([Rollout(_prompt(task, trace), response, rubric, reference)])
        # Not returned as a mapping, since verifiers would add each of its keys to the reward.
        trace.record_metrics({f"rubricate/{metric}": score[metric] for metric in METRICS})
        return score["reward"]


def _prompt(task: Any, trace: Any) -> list[Any]:
    """The task's own prompt where it has one, since a harness may add text that differs between siblings."""
    if task.prompt is None:
        return [node.message for node in takewhile(lambda node: not node.sampled, trace.nodes)]
    system = [{"role": "system", "content": task.system_prompt}] if task.system_prompt else []
    return system + ([{"role": "user", "content": task.prompt}] if isinstance(task.prompt, str) else list(task.prompt))
