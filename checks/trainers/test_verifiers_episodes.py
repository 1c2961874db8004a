"""verifiers v1's `user-sim` environment with its `bash` harness. The policy and the user are scripted, on loopback."""

import asyncio
import json
import sys

import pytest
import verifiers.v1 as vf
from verifiers.v1.clients import ModelContext
from verifiers.v1.configs.client import EvalClientConfig
from verifiers.v1.envs.user_sim.env import DONE, UserSimEnv, UserSimEnvConfig
from verifiers.v1.runtimes.subprocess import SubprocessRuntime

from episodes import ANSWER, CLAIM, QUESTION, call_message, chat_server, rubric, worth_when_cut
from harness import near
from rollouts import EXAMPLES

FOLLOW_UP = "Are you certain?"


@pytest.fixture
def play(options, tmp_path, monkeypatch):
    async def with_this_python(_runtime, script, *_, **__):
        """Spares the harness from fetching uv, and packages that are already here."""
        path = tmp_path / "harness_program.py"
        path.write_text(script)
        return [sys.executable, str(path)]

    monkeypatch.setattr(SubprocessRuntime, "prepare_uv_script", with_this_python)
    rows = tmp_path / "rows.jsonl"
    rows.write_text(json.dumps({"prompt": QUESTION, "rubric": rubric("bash", patterns={"command": "^expr "}, min=1)}))
    for name, value in {"RUN": options["run"], "ROWS": str(rows), "POLICY_KEY": "unused"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.syspath_prepend(EXAMPLES)
    monkeypatch.delitem(sys.modules, "verifiers_taskset", raising=False)

    async def episode(url):
        # Both default to hosted services.
        local = {"runtime": {"type": "subprocess"}}
        client = EvalClientConfig(base_url=url, api_key_var="POLICY_KEY")
        env = UserSimEnv(
            UserSimEnvConfig(
                taskset={"id": "verifiers_taskset"},
                assistant={"harness": {"id": "bash"}, **local},
                user={"harness": {"id": "null"}, "model": "user", **local},
            )
        )
        async with env.serving():
            context = ModelContext(model="policy", client=client, sampling=vf.SamplingConfig())
            return await env.run_episode(next(iter(env.taskset)), context)

    def run(*turns):
        left = {"policy": list(turns), "user": [({"content": each}, "stop") for each in (QUESTION, FOLLOW_UP, DONE)]}
        with chat_server(lambda request: left[request["model"]].pop(0)) as url:
            played = asyncio.run(episode(url))
        assert [error for each in (played, *played.traces) for error in each.errors] == []
        return next(trace for trace in played.traces if trace.agent.name == "assistant")

    return run


def test_a_conversation_with_a_tool_is_scored_whole(play, judge, sent):
    call = call_message("bash", {"command": "expr 1 + 2"})
    trace = play((call, "tool_calls"), ({"content": ANSWER}, "stop"), ({"content": "Quite."}, "stop"))
    assert trace.reward == 1
    [response] = [each["response"] for each in sent]
    assert [each["role"] for each in response] == ["assistant", "tool", "assistant", "user", "assistant"]
    assert response[1]["content"].strip() == "3"
    assert not any("finish_reason" in each for each in response)
    assert all(text in judge.graded[0] for text in ("expr 1 + 2", ANSWER, FOLLOW_UP))
    print(judge.graded[0])


def test_a_claim_earns_nothing_and_a_cut_turn_is_marked(play, sent):
    assert play(({"content": CLAIM}, "stop"), ({"content": "Well, I"}, "length")).reward == near(worth_when_cut(0))
    assert [each.get("finish_reason") for each in sent[0]["response"]] == [None, None, "length"]
