"""python -m benchmarks [NAME...], from the repository's root."""

import os
import subprocess
import sys

QUICK = ["intake", "idle", "latency", "turns", "gate", "setup", "scale", "gateway", "graphs"]
SLOW = ["kills", "runners"]  # minutes each, so only by name


def main(names):
    if set(names) - {*QUICK, *SLOW}:
        sys.exit(f"The benchmarks are {', '.join(QUICK + SLOW)}.")
    failed = []
    for name in names or QUICK:
        print(f"\n{name} ({os.cpu_count()} cores, load {os.getloadavg()[0]:.1f})", flush=True)
        if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode:
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}." if failed else 0)


if __name__ == "__main__":
    main(sys.argv[1:])
