"""A verifiers v1 taskset with rewards from Rubricate. ROWS names a JSONL file of prompts and rubrics."""

import json
import os
from collections.abc import Iterator
from typing import Any

import verifiers.v1 as vf

from rubricate.verifiers import RubricReward

__all__ = ["RubricTaskset"]

reward = RubricReward(run=os.environ.get("RUN", "my-run"), group_size=8)


class RubricData(vf.TaskData):
    rubric: Any


class RubricTask(vf.Task[RubricData]):
    @vf.reward
    async def rubricate(self, task: RubricData, trace: vf.Trace) -> float:
        return await reward(task, trace)


class RubricTaskset(vf.Taskset[RubricTask, vf.TasksetConfig]):
    def load(self) -> Iterator[RubricTask]:
        with open(os.environ["ROWS"], encoding="utf-8") as lines:
            for row in map(json.loads, lines):
                yield RubricTask(RubricData(prompt=row["prompt"], rubric=row["rubric"]))
