"""Group commit: hints that arrive during one write share the next."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from taskpact.flow.services import Services, Signals
from taskpact_webhooks.hints import Hint

BURST_HINTS = 4
BURST_SECONDS = 0.5


class Intake:
    def __init__(self, services: Services, signals: Signals) -> None:
        self._services, self._signals = services, signals
        self._hints: list[Hint] = []
        self._next: asyncio.Task[None] | None = None
        self._writing = asyncio.Lock()
        self._thread = ThreadPoolExecutor(1)  # its own, so no delivery queues behind other work

    async def store(self, hints: list[Hint]) -> None:
        """Returns once the hints are on disk."""
        self._hints += hints
        self._next = self._next or asyncio.create_task(self._write())
        await asyncio.shield(self._next)

    async def _write(self) -> None:
        async with self._writing:
            hints, self._hints, self._next = self._hints, [], None
            await asyncio.wrap_future(self._thread.submit(self._services.inbox.add, hints))
        if len(hints) >= BURST_HINTS:
            self._signals.burst_until = self._services.clock() + BURST_SECONDS
        self._signals.pass_due.set()
