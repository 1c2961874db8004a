"""Times one use of the Python client, without imports: [function, argument] as JSON on stdin, seconds on stdout."""

import asyncio
import json
import sys
import time
from typing import Any

from rubricate import AsyncClient
from rubricate.trl import AsyncRubricReward
from rubricate.verl import compute_score


async def request(calls: list[Any]) -> None:
    await asyncio.gather(*(AsyncClient().request(*call) for call in calls))


async def rewards(groups: list[Any]) -> None:
    await AsyncClient().rewards(groups, method="explicit")


def rollouts_of(groups: list[Any]) -> list[tuple[Any, str, Any]]:
    return [(group["prompt"], response, group["rubric"]) for group in groups for response in group["responses"]]


async def trl(groups: list[Any]) -> None:
    prompts, completions, rubrics = zip(*rollouts_of(groups), strict=True)
    await AsyncRubricReward(method="explicit")(prompts, completions, rubric=rubrics)


async def verl(groups: list[Any]) -> None:
    await asyncio.gather(
        *(
            compute_score("bench", response, rubric, {"prompt": prompt}, method="explicit")
            for prompt, response, rubric in rollouts_of(groups)
        )
    )


async def main() -> None:
    name, argument = json.load(sys.stdin.buffer)
    # The first request of a process also imports and starts the transport.
    await AsyncClient().request("GET", "/v1/judges")
    started = time.perf_counter()
    await {use.__name__: use for use in (request, rewards, trl, verl)}[name](argument)
    print(time.perf_counter() - started)


asyncio.run(main())
