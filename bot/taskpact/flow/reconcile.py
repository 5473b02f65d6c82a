"""Finding runs whose runner is gone. A wrong guess wastes work, but commits nothing twice."""

from contextlib import suppress

from taskpact.runner.perform import lost
from taskpact.store.jobs import Jobs
from taskpact.store.pacts import LeaseLost, Pacts
from taskpact.store.runners import Runners
from taskpact_policies.life.events import Ended


def reconcile(pacts: Pacts, runners: Runners, jobs: Jobs, silence_seconds: float) -> None:
    runs = runners.open_runs()
    holders = jobs.holders([run.id for run in runs])
    # Read last, so that a runner that has just started is not taken for dead.
    alive = {None, *runners.survivors(silence_seconds)}
    orphans = [run for run in runs if run.id not in holders or holders[run.id] not in alive]
    for run in orphans:
        with suppress(LeaseLost):
            pacts.report(run.ref, Ended(run.id, lost("Its runner went away.")), wake=True)
    jobs.abandon([run.id for run in orphans if run.id in holders])
