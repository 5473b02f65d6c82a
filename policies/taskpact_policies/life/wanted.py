"""`wanted` says what should run. `dispatch` opens those runs and stops all others."""

from collections.abc import Callable, Iterator, Sequence

from taskpact_policies.life.duties import bot_works_on, gates, needs_session
from taskpact_policies.life.feedback import heed_the_repository
from taskpact_policies.life.landing import Claim
from taskpact_policies.life.merging import (
    MAX_WAIT_HOURS,
    QUEUE_GRACE_SECONDS,
    line_up,
    merge_claims,
)
from taskpact_policies.life.model import Change, Pact
from taskpact_policies.life.notices import Summons
from taskpact_policies.life.phases import current_phase
from taskpact_policies.life.planning import plan_job
from taskpact_policies.life.runs import Job, Run
from taskpact_policies.life.status import change_status, obstacle, status
from taskpact_policies.life.traffic import path_claims, share_paths


def wanted(pact: Pact, now: float) -> list[Job]:
    jobs = [_next_job(pact, change, now) for change in pact.changes.values()]
    return list(filter(None, [*jobs, plan_job(pact, now)]))


def dispatch(
    pact: Pact, now: float, new_id: Callable[[], str], neighbours: Sequence[Claim] = ()
) -> Pact:
    pact = pact.fork()
    heed_the_repository(pact)
    line_up(pact, neighbours, now)
    share_paths(pact, neighbours)
    jobs = {job.change: job for job in wanted(pact, now)}
    for change in pact.workplaces:
        job = jobs.get(change.key)
        if change.run and change.run.job != job:
            # A run that has started keeps its place until it has saved its work.
            change.run = change.run.but(stopping=True) if change.run.runner else None
        if job and not change.run:
            change.run = Run(id=new_id(), job=job, opened_at=now)
    _summon(pact)
    return pact


def claims(pact: Pact) -> list[Claim]:
    return [*merge_claims(pact), *path_claims(pact)]


def waits_for_neighbours(pact: Pact) -> bool:
    behind = (c.waits_for or (c.merge and c.merge.behind) for c in pact.changes.values())
    return any(behind) or any(progress != "done" for progress in pact.issues.values())


def next_alarm(pact: Pact, now: float) -> float | None:
    """When to look again, even if no hint comes."""
    alarms = (at for change in pact.workplaces for at in _alarms(pact, change, now))
    return min((at for at in alarms if at > now), default=None)


def _alarms(pact: Pact, change: Change, now: float) -> Iterator[float]:
    yield change.work.not_before
    if change.merge:
        yield change.merge.at + MAX_WAIT_HOURS * 3600
        if change.merge.enqueued:  # no poll shows a PR leaving the queue
            yield (change.merge.left_queue_at or now) + QUEUE_GRACE_SECONDS
    standing, age = change.current_standing, now - change.standing_since
    if not standing or standing.ci not in ("pending", "silent"):
        return
    mendable = bot_works_on(pact, change) and change_status(pact, change).state == "verified"
    # No poll shows a check finishing, so an awaited one is asked after, ever more rarely.
    if change.merge or (mendable and age < MAX_WAIT_HOURS * 3600):
        yield now + min(max(15, age / 4), 600)


def _next_job(pact: Pact, change: Change, now: float) -> Job | None:
    contract = pact.contract(change)
    if not contract or now < change.work.not_before:
        return None
    if halt := obstacle(pact, change):
        consult = Job(
            kind="consult", change=change.key, contract_hash=contract.hash, round=change.round
        )
        return consult if halt.state == "running" else None
    if needs_session(change):
        return Job(
            kind="session",
            phase=current_phase(pact, change),
            change=change.key,
            contract_hash=contract.hash,
            round=change.round,
            generation=change.generation,
        )
    if change.head != change.pushed:
        return None
    results = pact.results(change)
    for gate in gates(pact, change):
        if gate not in results:
            key = pact.gate_key(change)
            return Job(kind=gate, change=change.key, contract_hash=contract.hash, key=key)
        if not results[gate].verdict.passed:
            return None
    if (key := pact.queue_key(change)) and not pact.queue_result(change):
        return Job(kind="integration", change=change.key, contract_hash=contract.hash, key=key)
    return None


def _summon(pact: Pact) -> None:
    """An edited comment notifies nobody, so each new need for a person gets one comment."""
    states = {task.key: (task.id, status(pact, task)) for task in pact.listed()}
    if pact.feature:
        states["feature."] = "The feature", change_status(pact, pact.feature)
    needs = {}
    for key, (name, now) in states.items():
        if now.state not in ("blocked", "planning_mismatch"):
            continue
        needs[key] = now.state if now.state == "planning_mismatch" else now.reason
        if pact.summoned.get(key) != needs[key]:
            pact.outbox[f"summons-{pact.born_at:.3f}-{pact.version}-{key}"] = Summons(
                number=pact.ref.number,
                headline=f"{name} needs a maintainer.",
                reason=now.reason,
                command=now.command,
                evidence=now.evidence,
                questions=now.questions,
                amendment=now.amendment,
            )
    pact.summoned = needs
