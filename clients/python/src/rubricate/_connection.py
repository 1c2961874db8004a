"""Sends one request, and resends it while that can help."""

import asyncio
import os
import random
from collections.abc import Mapping
from typing import Any

import httpx

from ._background import background, run_awaiting
from ._encoding import query_pairs
from .errors import RubricateError

# The service is asked to answer before a proxy or a NAT gives up on a silent connection.
DEADLINE_S = 240
# After a 504 the work goes on, and after a 429 its turn will come, so neither counts as a retry.
_MOST_WAITS = 60
_WAITS = ("deadline_exceeded", "overloaded", "too_many_requests")
_OUTAGES = ("unreachable", "storage_unavailable", "internal_error")
# A lost reply would leave a second one of these that nobody knows of.
_MADE_ONCE = ("/v1/keys", "/v1/shares", "/v1/audits", "/v1/jobs", "/v1/sets")

# Shared by the process, since some trainers make an adapter for each call.
_has_answered: set[str] = set()


def _setting(given: str | None, name: str) -> str:
    variable = f"RUBRICATE_{name.upper()}"
    value = (given or os.environ.get(variable, "")).strip()
    if not value:
        raise ValueError(f"Set {variable}, or pass `{name}`.")
    return value


class Connection:
    def __init__(self, url: str | None = None, key: str | None = None, retries: int | None = None) -> None:
        self._url = _setting(url, "url").rstrip("/")
        self._key = _setting(key, "key")
        self._retries = retries
        parts = httpx.URL(self._url)
        if parts.scheme not in ("http", "https") or parts.userinfo or parts.query:
            raise ValueError("The service's URL must be like https://rubricate.example.com, with no key or query.")

    async def send(
        self,
        method: str,
        path: str,
        body: bytes | None = None,
        *,
        query: Mapping[str, Any] | None = None,
        deadline_s: float = DEADLINE_S,
    ) -> Any:
        url = httpx.URL(self._url + path).copy_merge_params(list(query_pairs(query or {})))
        retries = waits = 0
        while True:
            try:
                return await run_awaiting(self._once(method, url, body, deadline_s))
            except RubricateError as error:
                seconds = error.retry_after_s
                if error.code in _WAITS and waits < _MOST_WAITS:
                    waits += 1
                elif error.retryable and retries < self._allowed(method, path, error):
                    seconds = max(seconds, min(30, 0.25 * 2**retries))
                    retries += 1
                else:
                    raise
            # Spread out, so that ranks that were refused together do not come back together.
            await asyncio.sleep(seconds * random.SystemRandom().uniform(1, 1.25))

    def _allowed(self, method: str, path: str, error: RubricateError) -> int:
        if method == "POST" and path in _MADE_ONCE:
            return 0
        if self._retries is not None:
            return self._retries
        # About four minutes, enough for a restart. A wrong URL still fails in seconds.
        return 14 if error.code in _OUTAGES and self._url in _has_answered else 4

    async def _once(self, method: str, url: httpx.URL, body: bytes | None, deadline_s: float) -> Any:
        headers = {"authorization": f"Bearer {self._key}"}
        timeout = httpx.Timeout(deadline_s + 60, connect=30)
        try:
            async with background().http() as http:
                response = await http.request(method, url, content=body, headers=headers, timeout=timeout)
        except httpx.RequestError as error:
            raise self._unreachable(str(error) or type(error).__name__) from error

        status = response.status_code
        is_problem = "problem+json" in response.headers.get("content-type", "")
        if not response.is_success and not is_problem:
            raise self._unreachable(f"status {status}", retryable=status == 429 or status >= 500)
        try:
            reply = response.json()
        except ValueError:
            raise self._unreachable("the reply is not JSON") from None
        _has_answered.add(self._url)
        if not is_problem:
            return reply
        if "code" not in reply:
            raise self._unreachable(f"status {status}", retryable=status == 429 or status >= 500)
        problem = RubricateError(reply["code"], reply["detail"], reply["retryable"], status, reply.get("pointer"))
        wait = response.headers.get("retry-after", "")
        problem.retry_after_s = int(wait) if wait.isdecimal() else 0
        raise problem

    def _unreachable(self, cause: str, retryable: bool = True) -> RubricateError:
        return RubricateError("unreachable", f"No Rubricate service answered at {self._url} ({cause}).", retryable)
