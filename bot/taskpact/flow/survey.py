"""The pass for a repository as a whole. Its cost does not grow with the number of tasks."""

import asyncio

import structlog

from taskpact.flow.anneal import anneal
from taskpact.flow.parts import Parts
from taskpact.flow.surroundings import surroundings
from taskpact.forges.protocol import ForgeError, Repository
from taskpact_webhooks.hints import Hint

log = structlog.get_logger()


async def poll(parts: Parts) -> None:
    """A poll only wakes the passes that a webhook would."""
    for name, forge in list(parts.forges.items()):
        try:
            addresses = await forge.repositories()
        except ForgeError as error:
            log.warning("the poll failed", forge=name, reason=str(error))
            continue
        # One that has left the list gets a last look, which stops its work.
        listed = {repo.id: repo for repo in addresses}
        repos, parts.listed[name] = parts.listed.get(name, {}) | listed, listed
        hints = [Hint(name, repo.id, repo.name, repo.installation) for repo in repos.values()]
        await asyncio.to_thread(parts.inbox.add, hints)
        parts.stirred.set()


async def survey(parts: Parts, key: str, repo: Repository) -> None:
    watched = await asyncio.to_thread(parts.inbox.watched, key)
    facts = await surroundings(parts, key, repo)
    tip, _ = parts.known_facts.get(key, (None, facts))
    if facts.out_of_reach:
        log.warning("not serving a repository", repo=watched.name, reason=facts.out_of_reach)
        stale = await asyncio.to_thread(parts.pacts.decided_without, key, facts, tip)
        await asyncio.to_thread(parts.inbox.wake, key, stale)
        return
    changed, cursor = await repo.changed(watched.cursor, watched.watched_since)
    queued = [group.number for group in await repo.merge_groups()]
    stale = await asyncio.to_thread(parts.pacts.decided_without, key, facts, tip)
    if changed or queued or stale or cursor != watched.cursor:
        await asyncio.to_thread(parts.inbox.wake, key, [*changed, *queued, *stale], cursor)
    if facts.policy.anneal:
        await anneal(parts, key, repo)
