"""What `POST /v1/rewards` takes and gives. The service validates; these are for type checkers."""

from collections.abc import Sequence
from typing import Any, Literal, TypedDict


class _Responses(TypedDict):
    responses: Sequence[Any]


class Group(_Responses, total=False):
    """One prompt's responses. The prompt and each response are a string or chat messages."""

    prompt: Any
    rubric: Any
    reference: str | None
    lengths: Sequence[float] | None


class _Status(TypedDict):
    status: Literal["scored", "unscored"]


class Result(_Status, total=False):
    response_id: str
    verdicts: list[dict[str, Any]]
    empty: bool
    unclipped: float
    length_penalty: float
    components: dict[str, float]
    vetoed: bool
    error: dict[str, str]
    filled: Literal["sibling_mean", "minimum"]
    approximate: bool


class _Scores(TypedDict):
    rubric_id: str | None
    rewards: list[float | None]
    advantages: list[float]
    results: list[Result]


class GroupRewards(_Scores, total=False):
    compilation_id: str
    also: dict[str, Any]


class Rewards(TypedDict):
    method: str
    scorer: str
    judge: dict[str, Any]
    usage: dict[str, float]
    warnings: list[str]
    alarms: list[dict[str, Any]]
    groups: list[GroupRewards]
