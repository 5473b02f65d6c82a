"""Carrying out a run: the lease that the runner is handed, and the fence around it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

import structlog

from taskpact.flow.lanes import after_fault, asked_lane, reached_cap, take_lane
from taskpact.flow.parts import Parts
from taskpact.flow.surroundings import surroundings
from taskpact.forges.protocol import ForgeError, Refused, Unavailable
from taskpact.runner.lease import Assignment, Errand
from taskpact.runner.metering import blocked
from taskpact.runner.perform import lost, perform, perform_plan
from taskpact.store.history import history
from taskpact.store.pacts import LeaseLost
from taskpact.store.runners import Outage
from taskpact.workspace import Remote, SandboxUnavailable, WorkspaceError
from taskpact_policies.life.budget import used_up
from taskpact_policies.life.events import Ended, RunEvent, SessionBegan, Started
from taskpact_policies.life.model import Pact, Ref
from taskpact_policies.life.runs import Outcome, Run

WATCH_SECONDS = 1.0
DISK_WAIT_SECONDS = 60
LAST_TURN_SECONDS = 2

T = TypeVar("T")

log = structlog.get_logger()


def run_refs(ref: Ref) -> str:
    return f"refs/taskpact/runs/{ref.number}-"


@dataclass
class RunLease:
    parts: Parts
    ref: Ref
    run_id: str
    task_id: str = ""
    lane: str = ""  # the one it has taken; none for a gate without a model
    stopped_by: str = "stopped"
    began: bool = False  # an agent has been at work, so there may be edits to save

    async def report(self, event: RunEvent) -> None:
        self.began |= isinstance(event, SessionBegan)
        await self.record(event)

    async def record(self, event: RunEvent) -> Pact:
        wake = isinstance(event, Started | Ended)
        pact = await _patiently(
            self.parts,
            lambda: asyncio.to_thread(self.parts.pacts.report, self.ref, event, wake=wake),
        )
        if wake:
            self.parts.stirred.set()
        return pact

    async def current(self) -> tuple[Pact, Run]:
        pact = await _patiently(
            self.parts, lambda: asyncio.to_thread(self.parts.pacts.load, self.ref)
        )
        run = next((run for run in pact.runs if run.id == self.run_id), None) if pact else None
        if not pact or not run:
            raise LeaseLost
        return pact, run

    async def must_stop(self) -> bool:
        pact, run = await self.current()
        if run.stopping or self.parts.leaving.is_set() or self.parts.is_short_of_disk():
            return True
        change = pact.changes.get(run.job.change) if run.job.kind == "session" else None
        contract = pact.contract(change) if change else None
        if self.lane and change and contract and "max_usd" in used_up(change, contract, pact.facts):
            self.stopped_by = "max_usd"
        elif self.lane:
            cap = await _patiently(self.parts, lambda: reached_cap(self.parts, self.ref.repo_key))
            self.stopped_by = "daily_cap" if cap else self.stopped_by
        return self.stopped_by != "stopped"

    async def interrupted(self) -> None:
        await self.parts.leaving.wait()
        await asyncio.sleep(LAST_TURN_SECONDS)

    async def remote(self) -> Remote:
        repo = await _patiently(self.parts, lambda: self.parts.repository(self.ref.repo_key))
        return await repo.remote()

    def tell(self, progress: str) -> None:
        self.parts.tell(self.task_id, progress)


async def execute(parts: Parts, run_id: str) -> None:
    ref = await _patiently(parts, lambda: asyncio.to_thread(parts.pacts.of_open_run, run_id))
    if not ref:
        return
    lease = RunLease(parts, ref, run_id)
    with suppress(LeaseLost):
        pact, run = await lease.current()
        asked = asked_lane(pact, run)
        # All this comes before the start, which would claim the task.
        taken: str | Outcome = ""
        if parts.is_short_of_disk():
            taken = _no_disk(parts)
        elif asked:
            taken = await take_lane(parts, pact, run, asked)
        if isinstance(taken, Outcome):
            outcome = taken
        else:
            lease.lane = taken
            pact = await lease.record(Started(run_id, parts.runner))
            outcome = await _watched(lease, asyncio.create_task(_outcome(lease, pact)))
            if outcome.name == "blocked" and await _is_out_of_reach(parts, ref.repo_key):
                outcome = Outcome(name="stopped")  # it goes on once the repository is back
            outcome = await after_fault(parts, asked or "", taken, outcome)
        await lease.record(Ended(run_id, outcome))


async def _watched(lease: RunLease, work: asyncio.Task[Outcome]) -> Outcome:
    """A stale run ends at once, and so does an unwanted gate. A session first saves its work."""
    try:
        while not (await asyncio.wait([work], timeout=WATCH_SECONDS))[0]:
            session = (await lease.current())[1].job.saves_work
            saves = session and (lease.began or not lease.parts.leaving.is_set())
            if not saves and await lease.must_stop():
                return Outcome(name="stopped")
        return work.result()
    finally:
        work.cancel()
        await asyncio.wait([work])


async def _outcome(lease: RunLease, pact: Pact) -> Outcome:
    parts = lease.parts
    run = next(run for run in pact.runs if run.id == lease.run_id)
    if run.runner != parts.runner:
        return lost("Its job was handed to two runners.")
    try:
        workspace = await parts.workspace(pact.ref.repo_key)
        if run.job.kind == "plan" and pact.request and not run.stopping:
            name, lease.task_id = lease.lane, "plan"
            past = await asyncio.to_thread(history, parts.pacts.database, pact.ref.repo_key)
            errand = Errand(
                run, pact.facts, name, parts.settings.lanes.get(name), lease, parts.settings
            )
            return await perform_plan(errand, pact.request, past, workspace)
        if not (assignment := _assignment(lease, pact, run)):
            return Outcome(name="stopped")
        lease.task_id = pact.name_of(assignment.change)
        return await perform(assignment, workspace)
    except (SandboxUnavailable, Refused) as error:
        return blocked(str(error))
    except Unavailable as error:
        return lost(str(error), error.retry_after)
    except LeaseLost:
        raise
    except Exception as error:
        log.exception("a run failed", pact=pact.ref.key, run=run.id)
        return lost(f"The runner failed with `{type(error).__name__}`; its log has the details.")


async def _is_out_of_reach(parts: Parts, repo: str) -> bool:
    with suppress(ForgeError, WorkspaceError, Outage):
        return bool((await surroundings(parts, repo, await parts.repository(repo))).out_of_reach)
    return False


def _assignment(lease: RunLease, pact: Pact, run: Run) -> Assignment | None:
    change = pact.changes.get(run.job.change)
    contract = pact.contract(change) if change else None
    if not change or not contract or contract.hash != run.job.contract_hash or run.stopping:
        return None
    return Assignment(
        run=run,
        change=change,
        contract=contract,
        facts=pact.facts.but(policy=pact.policy),
        run_ref=run_refs(pact.ref) + run.id,
        lane_name=lease.lane,
        lane=lease.parts.settings.lanes.get(lease.lane),
        lease=lease,
        settings=lease.parts.settings,
    )


async def _patiently(parts: Parts, call: Callable[[], Awaitable[T]]) -> T:
    """Waits out a database's restart, for as long as the others would wait for this runner."""
    deadline = time.monotonic() + parts.settings.dead_after_seconds
    while True:
        try:
            return await call()
        except Outage:
            if time.monotonic() > deadline:
                raise
        await asyncio.sleep(WATCH_SECONDS)


def _no_disk(parts: Parts) -> Outcome:
    reserve = f"`disk_reserve_mb: {parts.settings.disk_reserve_mb}`"
    return lost(f"The runner has less than {reserve} of free disk.", DISK_WAIT_SECONDS)
