"""How often `setup` runs while three tasks go through their sessions and gates."""

import re

from sqlalchemy import select

from benchmarks.rig import Rig
from taskpact.store.tables import logs
from tests.support import shop

# Each run of setup leaves a different stamp, and each acceptance command prints the one it finds.
POLICY = """\
setup: ["od -An -N8 -tx8 /dev/urandom >~/stamp"]
setup_inputs: [deps.lock]
"""
SPEC = shop.SPEC.replace("cmd: cat shop/rounding.txt", "cmd: cat shop/rounding.txt ~/stamp")


def report(what, rig):
    with rig.database.reading() as connection:
        stamps = re.findall(r"\b[0-9a-f]{16}\b", "".join(connection.scalars(select(logs.c.text))))
    print(f"{what}: {len(set(stamps))} run(s) of setup for {len(stamps)} uses of a tree")


def task(rig, files):
    rig.repo.push("main", files)
    rig.repo.close(rig.verified(SPEC), "maya")
    rig.settle()


if __name__ == "__main__":
    with Rig(files=shop.FILES | {".taskpact/policy.yml": POLICY, "deps.lock": "1"}) as rig:
        for n in range(2):
            task(rig, {"news.txt": str(n)})
        report("two tasks, each on a newer base", rig)
        task(rig, {"deps.lock": "2"})
        report("and a third, after the lock file changed", rig)
