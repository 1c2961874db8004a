from collections.abc import Mapping, Sequence
from typing import Any

from ._background import run_blocking
from ._batches import request_rewards
from ._connection import Connection
from ._encoding import encode
from .shapes import Group, Rewards


class AsyncClient:
    """
    `url` and `key` default to RUBRICATE_URL and RUBRICATE_KEY. `retries` says how often to resend after a lost
    connection or a retryable error: by default 4 times, or for about four minutes if the service has answered before.
    A client can be pickled, forked and shared by threads and event loops.
    """

    def __init__(self, url: str | None = None, key: str | None = None, *, retries: int | None = None) -> None:
        self._connection = Connection(url, key, retries)

    async def rewards(self, groups: Sequence[Group], **options: Any) -> Rewards:
        """Scores any number of groups. `options` are those of `POST /v1/rewards`."""
        return await request_rewards(self._connection, groups, options)

    async def request(self, method: str, path: str, body: Mapping[str, Any] | None = None) -> Any:
        """Calls any route, as in `request("GET", "/v1/runs/med-4b")`, and gives its JSON."""
        content = None if body is None else encode(body)
        # 600 s is the service's own default.
        deadline_s = (body or {}).get("deadline_s", 600)
        return await self._connection.send(method.upper(), path, content, deadline_s=deadline_s)


class Client:
    """`AsyncClient` for code that blocks."""

    def __init__(self, url: str | None = None, key: str | None = None, *, retries: int | None = None) -> None:
        self._client = AsyncClient(url, key, retries=retries)

    def rewards(self, groups: Sequence[Group], **options: Any) -> Rewards:
        """Scores any number of groups. `options` are those of `POST /v1/rewards`."""
        return run_blocking(self._client.rewards(groups, **options))

    def request(self, method: str, path: str, body: Mapping[str, Any] | None = None) -> Any:
        """Calls any route, as in `request("GET", "/v1/runs/med-4b")`, and gives its JSON."""
        return run_blocking(self._client.request(method, path, body))
