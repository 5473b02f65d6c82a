"""`python -m tests.simulation --seeds N [--first SEED]` runs many seeds, and names the failures."""

import argparse
import logging
import sys

from taskpact.server.logs import configure_logs
from tests.simulation.chaos import simulate
from tests.simulation.witness import Broken

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--seeds", type=int, default=1000)
parser.add_argument("--first", type=int, default=0)
options, failures = parser.parse_args(), 0
configure_logs([], logging.INFO if options.seeds == 1 else logging.ERROR)
for done, seed in enumerate(range(options.first, options.first + options.seeds), 1):
    try:
        simulate(seed)
    except Broken as broken:
        if options.seeds == 1:
            raise
        failures += 1
        print(f"seed {seed}: {broken}", flush=True)
    if done % 100 == 0 or done == options.seeds:
        print(f"{done} seeds, {failures} failed", flush=True)
sys.exit(bool(failures))
