"""What every part of the loop works with, and how those parts signal to each other."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from taskpact.settings import Settings
from taskpact.store.inbox import Inbox
from taskpact.store.links import Links
from taskpact.store.pacts import Pacts


@dataclass
class Services:
    settings: Settings  # replaced when an App is registered, so nothing keeps a copy
    runner: str
    inbox: Inbox
    pacts: Pacts
    clock: Callable[[], float]

    @cached_property
    def links(self) -> Links:
        return Links(self.pacts.database)


@dataclass
class Signals:
    pass_due: asyncio.Event = field(default_factory=asyncio.Event)
    leaving: asyncio.Event = field(default_factory=asyncio.Event)  # the process is to end
    burst_until: float = 0  # deliveries are queueing up
    tell: Callable[[str, str], None] = lambda task_id, progress: None
