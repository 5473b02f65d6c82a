"""The real sandbox where this host allows it."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest

from taskpact.settings import SandboxSettings
from taskpact.workspace import SandboxUnavailable, open_sandbox


@cache
def _obstacle():
    # In a thread, because the caller may be inside an event loop.
    with ThreadPoolExecutor(1) as pool:
        try:
            pool.submit(asyncio.run, open_sandbox(SandboxSettings(backend="bubblewrap"))).result()
        except SandboxUnavailable as error:
            return str(error).splitlines()[0]
    return None


def best_backend():
    return "none" if _obstacle() else "bubblewrap"


def require_bubblewrap():
    if _obstacle():
        pytest.skip(_obstacle())


async def sandbox_or_skip(backend="bubblewrap", *, hidden=(), mounts=()):
    if backend != "none":
        require_bubblewrap()
    return await open_sandbox(SandboxSettings(backend=backend, mounts=mounts), hidden)
