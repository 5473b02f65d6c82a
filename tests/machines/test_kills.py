"""Every fault strikes while its victim holds a session."""

import json
import signal
import threading
import time

import pytest

from tests.support.bot import wait_for
from tests.support.features import must_echo
from tests.support.fleet import Fleet, agent

pytestmark = pytest.mark.slow

DEAD_AFTER_SECONDS = 18


def test_sessions_outlive_an_outage_and_are_taken_over_from_the_killed_and_the_stalled(tmp_path):
    go, asked = threading.Event(), []

    def model(request):
        if "write" in request.tools and not must_echo(request) and not go.is_set():
            asked.append(request)
            go.wait(300)
        return agent(request)

    def session_of(name):
        """Once both processes wait for the model."""
        wait_for(lambda: len(asked) == 2 + len(struck))
        live = (run for run in fleet.runs() if not run.outcome)
        [run] = [run for run in live if run.runner.startswith(fleet.home(name))]
        return run

    struck = []
    with Fleet(tmp_path, model, dead_after_seconds=DEAD_AFTER_SECONDS, workers=1) as fleet:
        fleet.start("server", "a")
        fleet.approve(fleet.open(2))
        first = {name: session_of(name).id for name in ("a", "server")}

        # Only the server takes sessions away, and after these it must first hear everyone.
        fleet.stall("server")
        time.sleep(DEAD_AFTER_SECONDS / 2 + 1)
        fleet.send("server", signal.SIGCONT)
        fleet.postgres.stop("immediate")
        fleet.postgres.start()

        for name in ("a", "server"):
            struck.append(session_of(name))
            fleet.end(name)
            fleet.start(name)
        struck.append(session_of("a"))
        fleet.stall("a")
        go.set()
        fleet.finish()

        assert [run.id for run in struck[:2]] == list(first.values())
        ended = [(run, json.loads(run.outcome)["name"]) for run in fleet.runs()]
        lost = {run.id for run, name in ended if name == "infrastructure"}
        assert lost == {run.id for run in struck}
        finishers = {run.runner for run, name in ended if name == "finished"}
        assert finishers.isdisjoint(run.runner for run in struck)
        assert fleet.outcomes() == {"infrastructure": 3, "finished": 2, "passed": 6}
        assert fleet.audit() == ([], [])
