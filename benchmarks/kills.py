"""Kills and stalls a server and its runners, and restarts their PostgreSQL, while tasks run.

Run from the repository's root: python -m benchmarks.kills [TASKS] [SEED]
"""

import itertools
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.support.bot import wait_for
from tests.support.fleet import Fleet, thinking

DEAD_AFTER_SECONDS = 4
FAULTS = [
    ("kill", "runner"),
    ("restart", "postgres"),
    ("stall", "runner"),
    ("kill", "server"),
    ("stall", "server"),
]


def strike(fleet, fault, name):
    if fault == "kill":
        fleet.end(name)
        fleet.start(name)
    elif fault == "stall":
        fleet.send(name, signal.SIGSTOP)
        time.sleep(DEAD_AFTER_SECONDS * 1.5)
        fleet.send(name, signal.SIGCONT)
    else:
        fleet.postgres.stop("immediate")
        time.sleep(1)
        fleet.postgres.start()


def ordeal(folder, tasks, runners, faults, pause, seed=0):
    """If the tasks run out before the faults do, one more is opened for each."""
    chance, struck = random.Random(seed), Counter()
    # A dead server misses webhooks, so it also polls.
    settings = {"workers": 2, "dead_after_seconds": DEAD_AFTER_SECONDS, "poll_seconds": 5}
    with Fleet(folder, thinking(0.5), **settings) as fleet:
        fleet.start("server", *runners)
        fleet.approve(fleet.open(tasks))
        wait_for(lambda: fleet.model.requests)
        for fault, victim in faults:
            if fleet.verified() == len(fleet.issues):
                fleet.approve(fleet.open())
            strike(fleet, fault, chance.choice(runners) if victim == "runner" else victim)
            struck[f"{fault} {victim}"] += 1
            time.sleep(chance.uniform(0, pause))
        fleet.finish(180 + 6 * tasks)
        lost, doubled = fleet.audit()
        runs = dict(fleet.outcomes())
        return {
            "tasks": len(fleet.issues),
            "faults": dict(struck),
            "runs": runs,
            "lost": lost,
            "doubled": doubled,
        }


def main(tasks=50, seed=0):
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # or PostgreSQL would outlive us
    began, faults = time.monotonic(), itertools.islice(itertools.cycle(FAULTS), 15)
    with tempfile.TemporaryDirectory() as folder:
        found = ordeal(Path(folder), tasks, ["a", "b"], faults, pause=6, seed=seed)
    print(f"In {time.monotonic() - began:.0f} s: {found}")
    assert not found["lost"] and not found["doubled"]


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
