"""Deliveries come before passes."""

import asyncio
from contextlib import closing

from taskpact.flow.intake import Intake
from taskpact.flow.parts import Parts
from taskpact.flow.passes import AT_ONCE, _take
from taskpact.settings import Settings
from taskpact.store.database import Database
from taskpact.store.inbox import Inbox
from taskpact_webhooks.hints import Hint


async def test_a_burst_of_deliveries_slows_passes_to_one_at_a_time(tmp_path):
    now = 1000
    with closing(Database.open(f"sqlite:///{tmp_path}/db", lambda: now)) as database:
        parts = Parts(Settings(), "me", Inbox(database), None, {}, database.clock)
        intake = Intake(parts)
        await asyncio.gather(
            *(intake.store([Hint("github", "1", "a/b", number=n)]) for n in range(1, 21))
        )
        [first] = await _take(parts, [])
        assert await _take(parts, [first.lease]) == []
        now += 1
        assert len(await _take(parts, [first.lease])) == AT_ONCE - 1
