"""Draws a TRL run's reward curve. usage: plot_rewards.py trainer_state.json > curve.svg"""

import json
import sys
from pathlib import Path

LEFT, RIGHT, TOP, BOTTOM = 48, 544, 32, 208


def draw(rewards: dict[int, float]) -> str:
    def x(step: int) -> float:
        return round(LEFT + (RIGHT - LEFT) * step / max(rewards), 1)

    def y(reward: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * reward, 1)

    points = " ".join(f"{x(step)},{y(reward)}" for step, reward in rewards.items())
    parts = [
        "<title>Mean reward by training step</title>",
        '<rect width="560" height="248" fill="#fff"/>',
        f'<text x="{LEFT}" y="18">Mean reward</text>',
        f'<text x="{(LEFT + RIGHT) / 2}" y="241" text-anchor="middle">Step</text>',
        *(
            f'<path d="M{LEFT} {y(level)}H{RIGHT}" stroke="#ddd"/>'
            f'<text x="{LEFT - 8}" y="{y(level) + 4}" text-anchor="end">{level}</text>'
            for level in (0, 0.25, 0.5, 0.75, 1)
        ),
        *(f'<text x="{x(step)}" y="224" text-anchor="middle">{step}</text>' for step in range(0, max(rewards) + 1, 5)),
        f'<polyline points="{points}" fill="none" stroke="#1f5fbf" stroke-width="2"/>',
    ]
    frame = 'xmlns="http://www.w3.org/2000/svg" width="560" height="248" viewBox="0 0 560 248"'
    return "\n".join([f'<svg {frame} font-family="sans-serif" font-size="12" fill="#333">', *parts, "</svg>"])


if __name__ == "__main__":
    history = json.loads(Path(sys.argv[1]).read_text())["log_history"]
    print(draw({entry["step"]: entry["reward"] for entry in history if "reward" in entry}))
