"""`wanted` says what should run. `dispatch` opens those runs and stops all others."""

from collections.abc import Callable

from taskpact_policies.life.model import Change, Pact
from taskpact_policies.life.notices import Summons
from taskpact_policies.life.runs import Job, Run
from taskpact_policies.life.status import gates, needs_session, obstacle, status


def wanted(pact: Pact, now: float) -> list[Job]:
    return [job for change in pact.changes.values() if (job := _next_job(pact, change, now))]


def dispatch(pact: Pact, now: float, new_id: Callable[[], str]) -> Pact:
    pact = pact.model_copy(deep=True)
    jobs = {job.change: job for job in wanted(pact, now)}
    for change in pact.changes.values():
        job = jobs.get(change.key)
        if change.run and change.run.job != job:
            # A run that has started keeps its place until it has saved its work.
            change.run = change.run.but(stopping=True) if change.run.runner else None
        if job and not change.run:
            change.run = Run(id=new_id(), job=job, opened_at=now)
    _summon(pact)
    return pact


def next_alarm(pact: Pact, now: float) -> float | None:
    """When time alone will change what is wanted."""
    waits = (change.work.not_before for change in pact.changes.values())
    return min((at for at in waits if at > now), default=None)


def _next_job(pact: Pact, change: Change, now: float) -> Job | None:
    contract = pact.contract(change)
    if not contract or obstacle(pact, change) or now < change.work.not_before:
        return None
    if needs_session(change):
        return Job(kind="session", change=change.key, contract_hash=contract.hash)
    if change.head != change.pushed:
        return None
    results = pact.results(change)
    for gate in gates(pact, change):
        if gate not in results:
            key = pact.gate_key(change)
            return Job(kind=gate, change=change.key, contract_hash=contract.hash, key=key)
        if not results[gate].verdict.passed:
            break
    return None


def _summon(pact: Pact) -> None:
    """An edited comment notifies nobody, so each new need for a person gets one comment."""
    needs = {}
    for task in pact.listed():
        now = status(pact, task)
        if now.state not in ("blocked", "planning_mismatch"):
            continue
        needs[task.key] = now.state if now.state == "planning_mismatch" else now.reason
        if pact.summoned.get(task.key) != needs[task.key]:
            pact.outbox[f"summons-{pact.born_at:.3f}-{pact.version}-{task.key}"] = Summons(
                number=pact.ref.number,
                headline=f"{task.id} needs a maintainer.",
                reason=now.reason,
                command=now.command,
                evidence=now.evidence,
                questions=now.questions,
            )
    pact.summoned = needs
