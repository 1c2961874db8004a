"""Spreads any number of groups over requests that fit the service's limits, and joins the replies."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ._background import all_or_none
from ._connection import DEADLINE_S, Connection
from ._encoding import encode
from .errors import RubricateError
from .shapes import Group, Rewards

_BODY_BYTES = 15 * 2**20
_MOST_GROUPS = 1024


async def request_rewards(connection: Connection, groups: Sequence[Group], options: Mapping[str, Any]) -> Rewards:
    if len(groups) == 0:
        raise ValueError("Give at least one group.")
    settings = {"deadline_s": DEADLINE_S, **{name: value for name, value in options.items() if value is not None}}
    opening, closing = encode(settings)[:-1] + b',"groups":[', b"]}"
    encoded = [encode(group) for group in groups]

    async def send(batch: slice) -> Rewards:
        body = opening + b",".join(encoded[batch]) + closing
        try:
            reply: Rewards = await connection.send("POST", "/v1/rewards", body, deadline_s=settings["deadline_s"])
        except RubricateError as error:
            if error.pointer:
                error.pointer = re.sub(r"(?<=^/groups/)\d+", lambda at: str(batch.start + int(at[0])), error.pointer)
            raise
        return reply

    batches = list(_batches([len(each) for each in encoded], _BODY_BYTES - len(opening + closing)))
    return _joined(await all_or_none(send(batch) for batch in batches))


def _batches(sizes: list[int], room: int) -> Iterator[slice]:
    start = used = 0
    for index, size in enumerate(sizes):
        if size > room:
            detail = f"One group takes {size} bytes, and a request may hold {_BODY_BYTES}. Split its responses."
            raise RubricateError("too_large", detail, pointer=f"/groups/{index}")
        if used + size > room or index - start == _MOST_GROUPS:
            yield slice(start, index)
            start, used = index, 0
        used += size + len(",")
    yield slice(start, len(sizes))


def _joined(replies: list[Rewards]) -> Rewards:
    first = replies[0]
    return {
        "method": first["method"],
        "scorer": first["scorer"],
        "judge": first["judge"],
        "usage": {name: sum(reply["usage"][name] for reply in replies) for name in first["usage"]},
        "warnings": list(dict.fromkeys(warning for reply in replies for warning in reply["warnings"])),
        "alarms": list({alarm["code"]: alarm for reply in replies for alarm in reply["alarms"]}.values()),
        "groups": [group for reply in replies for group in reply["groups"]],
    }
