"""The prompt, rubric and recipes that every check uses."""

import os
import subprocess
from pathlib import Path

from harness import PROMPT

EXAMPLES = Path(__file__).parents[2] / "examples/trainers"
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CHAT = [{"role": "user", "content": PROMPT}]

# The recipes use the default method, `guarded`, which reads the dimensions too. "apple" alone earns 7/20.
WEIGHTS = {"apple": 7, "pear": 3, "plum": 10}
RUBRIC = {
    "criteria": [{"text": f"Names [[{fruit}]]", "weight": weight} for fruit, weight in WEIGHTS.items()],
    "dimensions": [
        {"name": fruit, "description": f"Names [[{fruit}]].", "failure_clause": "It does not.", "criteria": [index]}
        for index, fruit in enumerate(WEIGHTS)
    ],
}


def worth(response: str) -> float:
    if not response:
        return -1
    return sum(weight for fruit, weight in WEIGHTS.items() if fruit in response) / 20


def arguments_of(recipe: str, run: str, folder: Path) -> list[str]:
    """What a shell recipe passes to its trainer, caught by a `python3` that only prints."""
    printer = folder / "python3"
    printer.write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    printer.chmod(0o755)
    env = {**os.environ, "RUN": run, "PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.check_output([EXAMPLES / recipe], env=env, cwd=folder, text=True).splitlines()


def value_of(flag: str, arguments: list[str]) -> str | None:
    return arguments[arguments.index(flag) + 1] if flag in arguments else None
