"""Tasks a minute with one runner and with four, when sessions mostly wait on the model.

Run from the repository's root: python -m benchmarks.runners [SECONDS_PER_REPLY] [TASKS_PER_RUNNER]
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from tests.support.fleet import Fleet, thinking


def rate(runners, seconds, each):
    """Each runner has one worker, and the server's own is the first."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Fleet(Path(folder), thinking(seconds), workers=1) as fleet,
    ):
        fleet.start("server", *(f"runner{n}" for n in range(1, runners)))
        issues = fleet.open(runners * each)
        began = time.monotonic()
        fleet.approve(issues)
        fleet.finish(600)
        took = time.monotonic() - began
        assert fleet.audit() == ([], [])
    print(
        f"{runners} runner(s): {len(issues)} tasks in {took:.1f} s, load {os.getloadavg()[0]:.1f}"
    )
    return len(issues) / took * 60


def main(seconds=8, each=2):
    one, four = rate(1, seconds, each), rate(4, seconds, each)
    print(f"{one:.2f} and {four:.2f} tasks a minute: {four / one:.2f} times")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
