"""
One event loop and one connection pool for each process, on a thread of their own.

A pool works only on the loop that opened it, while trainers call from plain threads, from several loops, and from
forked or unpickled copies. Handing every request to this loop serves them all, and leaves clients with no state.
"""

import asyncio
import os
import threading
from collections.abc import AsyncIterator, Coroutine, Iterable
from concurrent.futures import Future
from contextlib import asynccontextmanager
from typing import Any, TypeVar

import httpx

from ._version import __version__

T = TypeVar("T")

# Under the usual limit of 1,024 open files, with room for siblings to pass the fills that wait for them.
_MOST_CONNECTIONS = 256
_HEADERS = {"user-agent": f"rubricate-python/{__version__}", "content-type": "application/json"}


class Background:
    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        self._slots = asyncio.Semaphore(_MOST_CONNECTIONS)
        self._idle: list[httpx.AsyncClient] = []
        self._tls = httpx.create_ssl_context()

    @asynccontextmanager
    async def http(self) -> AsyncIterator[httpx.AsyncClient]:
        """Lends a client with one connection. A shared one would scan all its connections twice for each request."""
        async with self._slots:
            client = self._idle.pop() if self._idle else httpx.AsyncClient(headers=_HEADERS, verify=self._tls)
            try:
                yield client
            finally:
                self._idle.append(client)


# A forked child keeps its parent's entry untouched: closing it would disturb the sockets that they share.
_by_process: dict[int, Background] = {}
_locks: dict[int, threading.Lock] = {}


def background() -> Background:
    process = os.getpid()
    with _locks.setdefault(process, threading.Lock()):
        if process not in _by_process:
            _by_process[process] = Background()
            threading.Thread(target=_by_process[process].loop.run_forever, name="rubricate", daemon=True).start()
        return _by_process[process]


def _submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    return asyncio.run_coroutine_threadsafe(work, background().loop)


def run_blocking(work: Coroutine[Any, Any, T]) -> T:
    future = _submit(work)
    try:
        return future.result()
    finally:
        future.cancel()  # After Ctrl-C, the retries would otherwise go on.


async def run_awaiting(work: Coroutine[Any, Any, T]) -> T:
    return await asyncio.wrap_future(_submit(work))


async def all_or_none(works: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """Like `asyncio.gather`, but the first error cancels the rest."""
    tasks = [asyncio.ensure_future(work) for work in works]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
