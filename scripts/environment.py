"""Makes the project's own virtual environment, and runs a module in it."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"


def run(module, arguments, extra=""):
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"Taskpact needs Python 3.11 or later; this is {sys.version.split()[0]}.")
    install(extra)
    os.execv(PYTHON, [PYTHON, "-P", "-m", module, *arguments])


def install(extra):
    inputs = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    wanted = hashlib.sha256(inputs + bytes(ROOT)).hexdigest()
    stamp = VENV / f"installed{extra}"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing into {VENV}; this happens once.", file=sys.stderr)
    if not (VENV / "bin" / "pip").exists():
        venv.create(VENV, with_pip=True, symlinks=True)
    pip = [PYTHON, "-m", "pip", "install", "-q", "-c", "constraints.txt", "-e", f".{extra}"]
    done = subprocess.run(pip, cwd=ROOT, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{done.stdout}{done.stderr}\nThe installation failed.")
    stamp.write_text(wanted)
