"""Faults between the client and the service, played by a stand-in server."""

import json
from contextlib import contextmanager

import pytest

from harness import serving
from rubricate import Client, RubricateError, __version__

OK = (200, "application/json", '{"ok": true}')
HANG_UP = None


def problem(status, code, retryable):
    return status, "application/problem+json", json.dumps({"code": code, "detail": "…", "retryable": retryable})


@contextmanager
def answering(*replies, retries=1):
    seen = []

    def answer(request, _body):
        seen.append({"agent": request.headers["user-agent"], "port": request.client_address[1]})
        return replies[len(seen) - 1]

    with serving(answer) as url:
        yield Client(url, "key", retries=retries), seen


@pytest.mark.parametrize(
    "fault",
    [
        HANG_UP,
        (502, "text/html", "Bad gateway"),
        (429, "text/plain", "Slow down"),
        (200, "application/json", '{"cut'),
        problem(500, "internal_error", True),
    ],
)
def test_a_passing_fault_is_retried(fault):
    with answering(fault, OK) as (client, _):
        assert client.request("POST", "/v1/aggregate", {}) == {"ok": True}


@pytest.mark.parametrize(
    ("path", "fault", "requests"),
    [
        ("/v1/aggregate", HANG_UP, 2),
        ("/v1/aggregate", problem(502, "judge_auth_failed", False), 1),
        ("/v1/aggregate", (404, "text/html", "Another site"), 1),
        ("/v1/aggregate", problem(504, "deadline_exceeded", True), 62),
        ("/v1/aggregate", problem(429, "overloaded", True), 62),
        ("/v1/keys", HANG_UP, 1),
    ],
)
def test_a_lasting_fault_is_raised_after_a_bounded_number_of_requests(path, fault, requests):
    with answering(*[fault] * 100) as (client, seen), pytest.raises(RubricateError):
        client.request("POST", path, {})
    assert len(seen) == requests


def test_requests_name_the_client_and_share_a_connection():
    with answering(OK, OK) as (client, seen):
        client.request("POST", "/v1/aggregate", {})
        client.request("POST", "/v1/aggregate", {})
    assert seen[0]["agent"] == f"rubricate-python/{__version__}"
    assert seen[0]["port"] == seen[1]["port"]


def test_a_service_that_has_answered_is_given_minutes_to_come_back(monkeypatch):
    slept = []

    async def sleep(seconds):
        slept.append(seconds)

    monkeypatch.setattr("asyncio.sleep", sleep)
    monkeypatch.setattr("rubricate._connection._has_answered", set())
    with answering(*[HANG_UP] * 5, OK, *[HANG_UP] * 14, OK, retries=None) as (client, _):
        with pytest.raises(RubricateError):
            client.request("POST", "/v1/aggregate", {})
        assert client.request("POST", "/v1/aggregate", {}) == client.request("POST", "/v1/aggregate", {})
    assert 240 < sum(slept) < 310
