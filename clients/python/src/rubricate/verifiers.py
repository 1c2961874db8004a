"""A reward for a `verifiers.v1` task."""

from itertools import takewhile
from typing import Any

from ._adapter import Adapter, Rollout, field
from ._episodes import said

_TOKEN_LIMITS = ("max_input_tokens", "max_output_tokens", "max_total_tokens")


class RubricReward:
    """Await it with `(task, trace)` in a `@vf.reward` method. It scores by the task data's `rubric` field."""

    def __init__(self, *, rubric_key: str | None = "rubric", reference_key: str | None = None, **options: Any) -> None:
        """`options` are `url`, `key`, `retries` and those of `POST /v1/rewards`."""
        self._keys = (rubric_key, reference_key)
        self._adapter = Adapter(**options)

    async def __call__(self, task: Any, trace: Any) -> float:
        rubric, reference = (field(dict(task), key, "the task's data") for key in self._keys)
        tokens = trace.usage.completion_tokens if trace.usage else None
        rollout = Rollout(_prompt(task, trace), _episode(trace), rubric, reference, tokens, _is_cut(trace))
        [score] = await self._adapter.score([rollout])
        reward = score.pop("reward")
        # Not returned as a mapping, since verifiers would add each of its keys to the reward.
        trace.record_metrics({f"rubricate/{metric}": value for metric, value in score.items()})
        return reward


def _prompt(task: Any, trace: Any) -> list[Any]:
    """The task's own prompt where it has one, since a harness may add text that differs between siblings."""
    if task.prompt is None:
        return [node.message for node in takewhile(lambda node: not node.sampled, trace.nodes)]
    system = [{"role": "system", "content": task.system_prompt}] if task.system_prompt else []
    return system + ([{"role": "user", "content": task.prompt}] if isinstance(task.prompt, str) else list(task.prompt))


def _episode(trace: Any) -> list[Any]:
    """
    Every sampled turn, on any branch, and the replies to it. A branch also holds copies of earlier turns, or opens with
    a summary or a subagent's brief. Those would count twice, or pass the policy's words for a user's.
    """
    nodes = trace.nodes
    sampled = [index for index, node in enumerate(nodes) if node.sampled]
    leaves = set(range(len(nodes))) - {node.parent for node in nodes}
    kept = set(sampled)
    for end in [*(nodes[index].parent for index in sampled), *leaves] if sampled else []:
        replies, index = [], end
        while index is not None and nodes[index].message.role != "assistant":
            replies.append(index)
            index = nodes[index].parent
        if index is not None and index >= sampled[0]:
            kept.update(replies)
    messages = [nodes[index].message for index in sorted(kept)]
    # A harness that makes no model call has only its reply.
    return messages or [said(trace.root_reply or "")]


def _is_cut(trace: Any) -> bool:
    """Narrower than `trace.is_truncated`, which also holds at the limit on turns."""
    reasons = [call.finish_reason for call in trace.calls if call.error is None]
    return trace.stop_condition in _TOKEN_LIMITS or reasons[-1:] == ["length"]
