"""Deliveries come before passes."""

import asyncio
from contextlib import closing

from taskpact.flow.intake import Intake
from taskpact.flow.passes import AT_ONCE, Passes
from taskpact.flow.repos import Repos
from taskpact.flow.services import Services, Signals
from taskpact.settings import Settings
from taskpact.store.database import Database
from taskpact.store.inbox import Inbox
from taskpact.store.pacts import Pacts
from taskpact_webhooks.hints import Hint


async def test_a_burst_of_deliveries_slows_passes_to_one_a_second(tmp_path):
    now = 1000
    with closing(Database.open(f"sqlite:///{tmp_path}/db", lambda: now)) as database:
        services = Services(
            Settings(), "me", Inbox(database), Pacts(database, None), database.clock
        )
        signals = Signals()
        passes = Passes(services, Repos(services, {}), signals)
        intake = Intake(services, signals)
        await asyncio.gather(
            *(intake.store([Hint("github", "1", "a/b", number=n)]) for n in range(1, 21))
        )
        [first] = await passes.take([])
        assert await passes.take([]) == []
        now += 1
        assert len(await passes.take([first.id])) == AT_ONCE - 1
