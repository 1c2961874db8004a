"""What the trainer adapters share: rollouts go in, and numbers under constant keys come out."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from ._background import all_or_none
from ._batches import request_rewards
from ._connection import DEADLINE_S, Connection
from ._encoding import encode, plain
from ._episodes import as_sent
from .shapes import Group, Result

# The names that the service's trainer routes use. A key that comes and goes crashes verl, and can hang TRL's ranks.
_ALARMS = ("appropriateness_falling", "runaway_length", "tied_groups", "rising_failures")
METRICS = ("judge_failed", "fill_approximate", "empty_answer", *(f"alarm_{code}" for code in _ALARMS))
# Under `guarded`, these come too, on every reply. They sum to the reward.
COMPONENTS = tuple(f"reward_{name}" for name in ("credit", "waste", "wrong", "bait", "unanswered", "length", "veto"))
_MOST_RESPONSES = 256

Score = dict[str, float]


@dataclass
class Rollout:
    prompt: Any
    response: Any
    rubric: Any
    reference: Any = None
    tokens: int | None = None
    """How many of the response's tokens the policy sampled."""
    cut: bool = False
    """Whether the response stopped at the trainer's token limit."""


class Adapter:
    def __init__(
        self, *, url: str | None = None, key: str | None = None, retries: int | None = None, **options: Any
    ) -> None:
        self.connection = Connection(url, key, retries)
        given = {name: value for name, value in plain(options).items() if value is not None}
        self.options: dict[str, Any] = {"on_failure": "fill", "deadline_s": DEADLINE_S, **given}
        if self.options["on_failure"] not in ("fill", "error"):
            raise ValueError('on_failure must be "fill" or "error": trainers count a null reward as 0, or crash on it.')

    def settings(self, **from_trainer: int | None) -> dict[str, Any]:
        """What the trainer shows, such as its step, under the options that the user gave."""
        return {**{name: value for name, value in from_trainer.items() if value is not None}, **self.options}

    async def score(self, rollouts: Sequence[Rollout], *, offset: int = 0, **from_trainer: int | None) -> list[Score]:
        """`offset` is the first rollout's place in a batch that is spread over ranks."""
        settings = {"float32": True, **self.settings(**from_trainer)}
        size = settings.get("group_size")
        groups = _groups(rollouts, offset, size or _MOST_RESPONSES, _counts_tokens(settings))
        replies = await all_or_none(request_rewards(self.connection, part, settings) for part in _parts(groups, size))
        alarms = {alarm["code"]: alarm for reply in replies for alarm in reply["alarms"]}
        told = [f"At step {alarm['step']}: {alarm['message']} {alarm['advice']}" for alarm in alarms.values()]
        for warning in {*told, *(warning for reply in replies for warning in reply["warnings"])}:
            warnings.warn(warning, stacklevel=1)
        return [
            _score(reward, result, [code in alarms for code in _ALARMS])
            for reply in replies
            for group in reply["groups"]
            for reward, result in zip(group["rewards"], group["results"], strict=True)
        ]

    async def score_templated(self, rollout: Rollout, **from_trainer: int | None) -> Score:
        """For a prompt that is already in a chat template. Only the trainer routes read a conversation out of one."""
        query = {**self.settings(**from_trainer), "reply": "object"}
        response = as_sent(rollout.response, rollout.cut)
        body = {"prompt": rollout.prompt, "response": response, "label": rollout.rubric, "length": rollout.tokens}
        score: Score = await self.connection.send(
            "POST", "/v1/trainers/slime", encode(body), query=query, deadline_s=query["deadline_s"]
        )
        return score


def _counts_tokens(settings: Mapping[str, Any]) -> bool:
    penalty = settings.get("length_penalty")
    return isinstance(penalty, dict) and penalty.get("unit", "tokens") == "tokens"


def _groups(rollouts: Sequence[Rollout], offset: int, size: int, with_tokens: bool) -> list[Group]:
    """Neighbours with one prompt and rubric are a group, cut at `size` since a batch may hold a prompt twice."""

    def group_key(placed: tuple[int, Rollout]) -> tuple[int, Any, Any, Any]:
        place, rollout = placed
        return place // size, as_sent(rollout.prompt), plain(rollout.rubric), plain(rollout.reference)

    groups: list[Group] = []
    for (_, prompt, rubric, reference), placed in groupby(enumerate(rollouts, offset), group_key):
        members = [rollout for _, rollout in placed]
        tokens = [each.tokens for each in members if each.tokens is not None] if with_tokens else []
        responses = [as_sent(each.response, each.cut) for each in members]
        groups.append(
            Group(prompt=prompt, rubric=rubric, reference=reference, responses=responses, lengths=tokens or None)
        )
    return groups


def _parts(groups: list[Group], size: int | None) -> list[list[Group]]:
    """A piece of a group travels alone. Resent for another group's failure, it would join its siblings twice."""
    parts: list[list[Group]] = []
    for is_whole, neighbours in groupby(groups, lambda group: len(group["responses"]) >= (size or 1)):
        if is_whole:
            parts.append(list(neighbours))
        else:
            parts.extend([group] for group in neighbours)
    return parts


def _score(reward: float | None, result: Result, alarms: list[bool]) -> Score:
    assert reward is not None, "neither `fill` nor `error` leaves a null reward"
    flags = (result["status"] == "unscored", result.get("approximate", False), result.get("empty", False), *alarms)
    components = {f"reward_{name}": value for name, value in result.get("components", {}).items()}
    score = {"reward": reward, **dict(zip(METRICS, flags, strict=True)), **components}
    # The service writes 1.0 as 1, and a batch of ints makes an integer tensor.
    return {name: float(value) for name, value in score.items()}


def field(record: Mapping[str, Any], name: str | None, where: str) -> Any:
    """The named field of a dataset row. A name of None means that there is no such field to send."""
    if name is None:
        return None
    if name not in record:
        raise ValueError(f'There is no "{name}" in {where}. It has: {", ".join(record) or "nothing"}.')
    return record[name]
