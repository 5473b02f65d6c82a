"""Memory and CPU of a server with nothing to do: when new, and after it has done a task."""

import os
import re
import time
from pathlib import Path

from benchmarks.rig import Rig

SECONDS = 30


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def watch(what, pid):
    time.sleep(1)
    before = cpu_seconds(pid)
    time.sleep(SECONDS)
    share = (cpu_seconds(pid) - before) / SECONDS
    kibibytes = int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])
    print(f"{what}: {kibibytes * 1024 / 1e6:.0f} MB resident, {share:.1%} of a core")


if __name__ == "__main__":
    with Rig(poll_seconds=60) as rig:
        watch("new", rig.process.pid)
        rig.verified()
        watch("after a task", rig.process.pid)
