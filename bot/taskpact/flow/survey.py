"""The pass for a repository as a whole."""

import asyncio

from taskpact.flow.parts import Parts
from taskpact.flow.surroundings import surroundings
from taskpact.forges.protocol import Repository


async def survey(parts: Parts, key: str, repo: Repository) -> float | None:
    """Wake the pacts that were last decided under another policy."""
    facts = await surroundings(parts, key, repo)
    stale = await asyncio.to_thread(parts.pacts.decided_without, key, facts)
    await asyncio.to_thread(parts.inbox.wake, key, stale)
    return None
