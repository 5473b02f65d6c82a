"""Carrying out a run: the lease that the runner is handed, and the fence around it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

import structlog

from taskpact.flow.parts import Parts
from taskpact.forges.protocol import Refused, Unavailable
from taskpact.runner.lease import Assignment, Errand
from taskpact.runner.metering import blocked
from taskpact.runner.perform import lost, perform, perform_plan
from taskpact.store.history import history
from taskpact.store.pacts import LeaseLost
from taskpact.store.runners import Outage
from taskpact.workspace import Remote, SandboxUnavailable, free_bytes
from taskpact_policies.life.events import Ended, RunEvent, SessionBegan, Started
from taskpact_policies.life.model import Pact, Ref
from taskpact_policies.life.runs import Outcome, Run
from taskpact_policies.life.status import lane_name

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

    async def run(self) -> Run:
        pact = await _patiently(
            self.parts, lambda: asyncio.to_thread(self.parts.pacts.load, self.ref)
        )
        for run in pact.runs if pact else ():
            if run.id == self.run_id:
                return run
        raise LeaseLost

    async def must_stop(self) -> bool:
        stopping = (await self.run()).stopping
        return stopping or self.parts.leaving.is_set() or bool(short_of_disk(self.parts))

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
        outcome = short_of_disk(parts)  # before the start, which would claim the task
        if not outcome:
            pact = await lease.record(Started(run_id, parts.runner))
            outcome = await _watched(lease, asyncio.create_task(_outcome(lease, pact)))
        await lease.record(Ended(run_id, outcome))


async def _watched(lease: RunLease, work: asyncio.Task[Outcome]) -> Outcome:
    """A stale run ends at once, and so does an unwanted gate. A session first saves its work."""
    try:
        while not (await asyncio.wait([work], timeout=WATCH_SECONDS))[0]:
            session = (await lease.run()).job.kind == "session"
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
            name, lease.task_id = lane_name(pact, "planner"), "plan"
            past = await asyncio.to_thread(history, parts.pacts.database, pact.ref.repo_key)
            errand = Errand(run, pact.facts, name, parts.settings.lanes.get(name), lease)
            return await perform_plan(
                errand, pact.request, past, workspace, parts.settings.secrets()
            )
        if not (assignment := _assignment(lease, pact, run)):
            return Outcome(name="stopped")
        lease.task_id = pact.name_of(assignment.change)
        return await perform(assignment, workspace, parts.settings.secrets())
    except (SandboxUnavailable, Refused) as error:
        return blocked(str(error))
    except Unavailable as error:
        return lost(str(error), error.retry_after)
    except LeaseLost:
        raise
    except Exception as error:
        log.exception("a run failed", pact=pact.ref.key, run=run.id)
        return lost(f"The runner failed with `{type(error).__name__}`; its log has the details.")


def _assignment(lease: RunLease, pact: Pact, run: Run) -> Assignment | None:
    change = pact.changes.get(run.job.change)
    contract = pact.contract(change) if change else None
    if not change or not contract or contract.hash != run.job.contract_hash or run.stopping:
        return None
    role = {"session": "implementer", "consult": "planner"}.get(run.job.kind, "reviewer")
    name = lane_name(pact, role, contract if role == "implementer" else None)
    return Assignment(
        run=run,
        change=change,
        contract=contract,
        facts=pact.facts,
        run_ref=run_refs(pact.ref) + run.id,
        lane_name=name,
        lane=lease.parts.settings.lanes.get(name),
        lease=lease,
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


def short_of_disk(parts: Parts) -> Outcome | None:
    reserve = parts.settings.disk_reserve_mb
    if free_bytes(parts.settings.data_dir) < reserve * 2**20:
        message = f"The runner has less than `disk_reserve_mb: {reserve}` of free disk."
        return lost(message, DISK_WAIT_SECONDS)
    return None
