"""Sends one request, and resends it while that can help."""

import asyncio
import os
from collections.abc import Mapping
from typing import Any

import httpx

from ._background import background, run_awaiting
from ._encoding import query_pairs
from .errors import RubricateError

# The service is asked to answer before a proxy or a NAT gives up on a silent connection.
DEADLINE_S = 240
# A 504 means that the work goes on, so waiting for it is not counted as a retry. About four hours in all.
_MOST_WAITS = 60


def _setting(given: str | None, name: str) -> str:
    variable = f"RUBRICATE_{name.upper()}"
    value = (given or os.environ.get(variable, "")).strip()
    if not value:
        raise ValueError(f"Set {variable}, or pass `{name}`.")
    return value


class Connection:
    def __init__(self, url: str | None = None, key: str | None = None, retries: int = 4) -> None:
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
        # A lost reply would leave a second key that nobody holds.
        allowed = 0 if (method, path) == ("POST", "/v1/keys") else self._retries
        retries = waits = 0
        while True:
            try:
                return await run_awaiting(self._once(method, url, body, deadline_s))
            except RubricateError as error:
                if error.code == "deadline_exceeded" and waits < _MOST_WAITS:
                    waits += 1
                    continue
                if not error.retryable or retries >= allowed:
                    raise
            await asyncio.sleep(0.25 * 2**retries)
            retries += 1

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
        if not is_problem:
            return reply
        if "code" not in reply:
            raise self._unreachable(f"status {status}", retryable=status == 429 or status >= 500)
        raise RubricateError(reply["code"], reply["detail"], reply["retryable"], status, reply.get("pointer"))

    def _unreachable(self, cause: str, retryable: bool = True) -> RubricateError:
        return RubricateError("unreachable", f"No Rubricate service answered at {self._url} ({cause}).", retryable)
