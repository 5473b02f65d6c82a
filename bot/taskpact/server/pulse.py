"""Showing that this process lives, and noticing when others do not."""

import asyncio
import math
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from taskpact.flow.parts import Parts
from taskpact.flow.reconcile import drop_unwanted, expire, reconcile
from taskpact.store.jobs import Jobs
from taskpact.store.runners import Outage, Runners


class Pulse:
    def __init__(self, parts: Parts, runners: Runners, jobs: Jobs) -> None:
        self._parts, self._runners, self._jobs = parts, runners, jobs
        # Its own, because all shared threads may be waiting for a stalled runner's lock.
        self._thread = ThreadPoolExecutor(1, "pulse")
        self._last_beat = self._steady_since = -math.inf

    async def beat(self) -> None:
        parts, loop = self._parts, asyncio.get_running_loop()
        await loop.run_in_executor(self._thread, self._runners.beat, parts.runner, parts.is_able())
        if self._has_missed_beats():
            self._steady_since = time.monotonic()
        self._last_beat = time.monotonic()

    async def check_the_others(self) -> None:
        await asyncio.to_thread(self._check)
        self._parts.stirred.set()

    def stop(self) -> None:
        self._thread.shutdown()
        with suppress(Outage):
            self._runners.leave(self._parts.runner)

    def _check(self) -> None:
        pacts, settings = self._parts.pacts, self._parts.settings
        limit = settings.dead_after_seconds
        # If we could not reach the database, perhaps nobody could: let them be heard first.
        unsure = self._has_missed_beats() or time.monotonic() - self._steady_since < limit / 2
        reconcile(pacts, self._runners, self._jobs, math.inf if unsure else limit)
        expire(pacts, self._runners, settings.max_run_minutes)
        drop_unwanted(self._runners, self._jobs)

    def _has_missed_beats(self) -> bool:
        return time.monotonic() - self._last_beat > self._parts.settings.dead_after_seconds / 2
