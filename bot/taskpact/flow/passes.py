"""One leased pass per issue observes, decides and publishes."""

import asyncio
from contextlib import suppress

import structlog

from taskpact.flow.audit import audit_pulls
from taskpact.flow.branches import sync_branches
from taskpact.flow.merge import land
from taskpact.flow.observe import Unsettled, observe
from taskpact.flow.parts import Parts
from taskpact.flow.publish import Publisher
from taskpact.flow.sight import Sight
from taskpact.flow.standing import standings
from taskpact.flow.surroundings import surroundings
from taskpact.flow.survey import survey
from taskpact.forges.protocol import Refused, Unavailable
from taskpact.store.history import history
from taskpact.store.inbox import WHOLE_REPO, Turn
from taskpact.store.pacts import LeaseLost
from taskpact.workspace import WorkspaceError
from taskpact_policies.life.approval import approval_line
from taskpact_policies.life.events import HistorySeen, RepoLost
from taskpact_policies.life.model import Pact
from taskpact_policies.life.record import record
from taskpact_policies.life.wanted import next_alarm

AT_ONCE = 8
IDLE_SECONDS = 1.0
PUT_OFF_SECONDS = 60
MAX_BACKOFF_SECONDS = 300
MAX_REFUSALS = 12

log = structlog.get_logger()


async def keep_passing(parts: Parts) -> None:
    busy: dict[asyncio.Task[None], str] = {}  # each with its lease

    def finished(task: asyncio.Task[None]) -> None:
        del busy[task]
        parts.stirred.set()

    async with asyncio.TaskGroup() as group:
        while True:
            parts.stirred.clear()
            for turn in await _take(parts, list(busy.values())):
                busy[task := group.create_task(run_pass(parts, turn))] = turn.lease
                task.add_done_callback(finished)
            with suppress(TimeoutError):
                async with asyncio.timeout(IDLE_SECONDS):
                    await parts.stirred.wait()


async def _take(parts: Parts, in_use: list[str]) -> list[Turn]:
    # A forge gives up on a delivery after ten seconds, while a pass can wait.
    most = 1 if parts.clock() < parts.burst_until else AT_ONCE
    if (room := most - len(in_use)) <= 0:
        return []
    try:
        return await asyncio.to_thread(parts.inbox.take, parts.runner, room, in_use)
    except Exception:
        log.exception("the database is not answering")
        return []


async def run_pass(parts: Parts, turn: Turn) -> None:
    """An outage delays the pass and loses nothing. A refusal is given up until the next hint."""
    where, backoff = turn.ref.key, min(2**turn.failures, MAX_BACKOFF_SECONDS)
    wait: float | None = backoff
    failed = True
    try:
        again_at = await _pass(parts, turn)
        wait, failed = None if again_at is None else again_at - parts.clock(), False
    except (Unsettled, LeaseLost):
        wait = backoff - 1
    except Unavailable as error:
        wait = max(backoff, error.retry_after or 0)
        log.warning("the forge is unavailable", pact=where, reason=str(error), wait=wait)
    except WorkspaceError as error:
        log.warning("git failed", pact=where, reason=str(error), wait=wait)
    except Refused as error:
        wait = backoff if turn.failures < MAX_REFUSALS else None
        log.error("the forge refused", pact=where, reason=str(error), gave_up=wait is None)
    except Exception:
        log.exception("a pass failed", pact=where, wait=wait)
    await _release(parts, turn, None if wait is None else parts.clock() + wait, failed)


async def _release(parts: Parts, turn: Turn, again_at: float | None, failed: bool) -> None:
    """A living holder's lease never expires, so this waits out a database's outage."""
    while True:
        try:
            return await asyncio.to_thread(parts.inbox.release, turn, again_at, failed)
        except Exception:
            log.exception("the database is not answering")
            await asyncio.sleep(IDLE_SECONDS * 5)


async def _pass(parts: Parts, turn: Turn) -> float | None:
    """When the next pass is due, hints aside."""
    ref = turn.ref
    repo = await parts.repository(ref.repo_key)
    if ref.number == WHOLE_REPO:
        await survey(parts, ref.repo_key, repo)
        return None
    if owners := await asyncio.to_thread(parts.pacts.of_pull, ref):
        await asyncio.to_thread(parts.inbox.wake, ref.repo_key, owners)
        parts.stirred.set()
    pact = await asyncio.to_thread(parts.pacts.load, ref) or Pact(ref=ref)
    facts = await surroundings(parts, ref.repo_key, repo)
    if facts.out_of_reach:
        if pact.version:
            await asyncio.to_thread(parts.pacts.advance, turn, [RepoLost(facts)])
        return None
    sight = Sight(repo)
    events = await observe(parts, pact, sight, facts, owned=bool(owners))
    if not events:
        await audit_pulls(parts, ref.repo_key, sight)
        return None
    expected = record(pact, events, parts.clock())
    events += await sync_branches(expected, repo, parts.mirror(ref.repo_key))
    events += await standings(parts, expected, sight)
    if approval_line(expected):
        events.append(
            HistorySeen(await asyncio.to_thread(history, parts.pacts.database, ref.repo_key))
        )
    now = parts.clock()
    pact = await asyncio.to_thread(parts.pacts.advance, turn, events)
    publisher = Publisher(parts, pact, sight)
    await publisher.publish()
    await audit_pulls(parts, ref.repo_key, sight)
    if await land(parts, publisher.pact, sight) or publisher.learned:
        return now
    alarms = [next_alarm(pact, now), now + PUT_OFF_SECONDS if publisher.put_off else None]
    return min(filter(None, alarms), default=None)
