"""Grades one step with one peer: a job as JSON on stdin, and the time and verdicts as JSON on stdout.

Each peer is in its one-call mode, with its own prompts and parsing, and is imported only when it is run.
"""

import asyncio
import contextlib
import importlib
import json
import sys
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

API_KEY = "bench"
# Longer than any stall or any call to a model on a CPU, so that no peer pays for a call twice.
TIMEOUT_SECONDS = 1800


@dataclass
class Judge:
    base_url: str
    model: str
    concurrency: int


Grade = Callable[[str], Awaitable[list[bool]]]
# From a group's prompt and its items, each with a text and a weight, to what grades its responses.
Prepare = Callable[[str, list[dict[str, Any]]], Grade]


async def load_rubric(judge: Judge) -> Prepare:
    from openai import AsyncOpenAI
    from rubric import Criterion, OneShotOutput, Rubric, autograders

    client = AsyncOpenAI(base_url=judge.base_url, api_key=API_KEY, timeout=TIMEOUT_SECONDS)
    schema = {"name": "one_shot_output", "schema": OneShotOutput.model_json_schema()}

    # The library leaves the call to its user. This is its README's recipe, with the client shared.
    async def generate(system_prompt: str, user_prompt: str) -> OneShotOutput:
        completion = await client.chat.completions.create(
            model=judge.model,
            messages=[{"role": "system", "content": system_prompt}, {"role": "user", "content": user_prompt}],
            response_format={"type": "json_schema", "json_schema": schema},
            temperature=0,
        )
        return OneShotOutput.model_validate_json(completion.choices[0].message.content or "{}")

    grader = autograders.PerCriterionOneShotGrader(generate_fn=generate)

    def prepare(prompt: str, items: list[dict[str, Any]]) -> Grade:
        rubric = Rubric([Criterion(requirement=item["text"], weight=item["weight"]) for item in items])

        async def grade(response: str) -> list[bool]:
            result = await rubric.grade(response, autograder=grader, query=prompt)
            return [each.verdict == "MET" for each in result.report]

        return grade

    return prepare


async def load_autorubric(judge: Judge) -> Prepare:
    import litellm
    from autorubric import Criterion, CriterionVerdict, LLMConfig, Rubric
    from autorubric.graders import CriterionGrader

    litellm.telemetry = False
    litellm.suppress_debug_info = True
    config = LLMConfig(
        model=f"openai/{judge.model}",
        api_base=judge.base_url,
        api_key=API_KEY,
        temperature=0,
        timeout=TIMEOUT_SECONDS,
        max_parallel_requests=judge.concurrency,
        cache_enabled=False,
    )
    grader = CriterionGrader(judge_model_config=config, llm_calls="per_item")
    # LiteLLM imports much of itself on its first call. This one sends nothing.
    await litellm.acompletion(
        model=config.model,
        api_base=judge.base_url,
        api_key=API_KEY,
        messages=[{"role": "user", "content": "Ready?"}],
        mock_response="Yes.",
    )

    def prepare(prompt: str, items: list[dict[str, Any]]) -> Grade:
        rubric = Rubric([Criterion(requirement=item["text"], weight=item["weight"]) for item in items])

        async def grade(response: str) -> list[bool]:
            result = await rubric.grade(response, grader=grader, query=prompt)
            # It reports a failed call or an unreadable verdict instead of raising.
            if error := next((each.error for each in result.report if each.error), None):
                raise RuntimeError(error)
            return [each.final_verdict == CriterionVerdict.MET for each in result.report]

        return grade

    return prepare


async def load_verifiers(judge: Judge) -> Prepare:
    import verifiers.v1 as vf

    agent = vf.AgentInfo(config=vf.AgentConfig())

    def prepare(prompt: str, items: list[dict[str, Any]]) -> Grade:
        # It reads criteria only from a file, and takes no negative weights. Short names cost the fewest tokens.
        criteria = [
            {"name": f"c{index}", "text": item["text"], "weight": abs(item["weight"])}
            for index, item in enumerate(items, start=1)
        ]
        path = Path(f"{uuid4()}.json")
        path.write_text(json.dumps(criteria))
        grader = vf.RubricJudge(
            vf.RubricJudgeConfig(
                path=path,
                base_url=judge.base_url,
                api_key_var="JUDGE_API_KEY",
                model=judge.model,
                sampling=vf.SamplingConfig(temperature=0),
                view="last_reply",
                structured_output=True,
            )
        )
        task = vf.TaskData(prompt=prompt)

        async def grade(response: str) -> list[bool]:
            trace = vf.Trace(task=vf.TraceTask(type="Task", data=task), agent=agent, root_reply=response)
            await grader.score(task, trace)
            return [trace.metrics[f"{grader.reward_name}/{each['name']}"] == 1 for each in criteria]

        return grade

    return prepare


PEERS = {"rubric": load_rubric, "autorubric": load_autorubric, "verifiers": load_verifiers}


async def run(peer: str, judge: Judge, groups: list[dict[str, Any]]) -> dict[str, Any]:
    prepare = await PEERS[peer](judge)
    # The OpenAI client would import these on its first call, which is timed.
    for module in ("openai.resources.chat", "openai.resources.beta", "httpcore", "anyio._backends._asyncio"):
        importlib.import_module(module)
    graders = [prepare(group["prompt"], group["items"]) for group in groups]
    slots = asyncio.Semaphore(judge.concurrency)
    failures: list[Exception] = []

    async def attempt(grade: Grade, response: str) -> list[bool] | None:
        async with slots:
            try:
                return await grade(response)
            except Exception as failure:
                failures.append(failure)
                return None

    started = time.perf_counter()
    verdicts = await asyncio.gather(
        *(attempt(grade, each) for grade, group in zip(graders, groups, strict=True) for each in group["responses"])
    )
    seconds = time.perf_counter() - started
    if failures:
        print(f"{peer} failed on {len(failures)} of {len(verdicts)}, first with {failures[0]!r:.300}", file=sys.stderr)
    return {"seconds": seconds, "verdicts": verdicts}


if __name__ == "__main__":
    job = json.load(sys.stdin.buffer)
    with contextlib.redirect_stdout(sys.stderr):
        outcome = asyncio.run(run(job["peer"], Judge(**job["judge"]), job["groups"]))
    json.dump(outcome, sys.stdout)
