"""Takes two minutes: the trainers run side by side, each in a run of its own."""

import asyncio
import time
from importlib.util import find_spec

from drivers import OpenRLHF, Slime, SlimeAdapter, Verifiers, Verl
from harness import BREAKS, near
from rollouts import worth

EPOCHS = [
    ["apple", "pear", "fig", "apple", "pear", "fig", "plum"],
    ["plum", "apple plum", "apple pear plum", "pear plum", "plum", "apple", "apple pear plum"],
]


def test_a_failure_gets_its_own_epochs_mean_when_siblings_arrive_over_a_minute(options, tmp_path):
    kinds = [OpenRLHF, Verl, Verifiers, *([Slime, SlimeAdapter] if find_spec("slime") else [])]
    trainers = [kind(f"{options['run']}-{kind.__name__}", tmp_path) for kind in kinds]

    async def train():
        for epoch, siblings in enumerate(EPOCHS, 1):
            started = time.monotonic()
            groups = await asyncio.gather(*(each.group([BREAKS, *siblings], spread_s=60) for each in trainers))
            elapsed = time.monotonic() - started
            assert 60 <= elapsed < 90, "the fill should come with the last sibling, and not at the deadline"
            for trainer, outputs in zip(trainers, groups, strict=True):
                reward, advantage = trainer.reward(outputs[0]), trainer.advantages(outputs)[0]
                print(f"epoch {epoch} ({elapsed:.1f} s) {type(trainer).__name__}: {reward=:.6f} {advantage=:.1e}")
                assert reward == near(sum(map(worth, siblings)) / 7)
                assert abs(advantage) < 1e-4

    asyncio.run(train())
