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
# Most of the environment's files. Python compiles those that are used, when they are.
GENERATED = r"/site-packages/(githubkit_schemas|anthropic|openai)/"


def run(module, arguments, extra=""):
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"Taskpact needs Python 3.11 or later; this is {sys.version.split()[0]}.")
    install(extra)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each start would compile them anew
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
    pip = [PYTHON, "-m", "pip", "install", "-q", "--no-compile", "-c", "constraints.txt"]
    done = subprocess.run([*pip, "-e", f".{extra}"], cwd=ROOT, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{done.stdout}{done.stderr}\nThe installation failed.")
    # The language server runs in the sandbox, where Python cannot keep what it compiles.
    compileall = [PYTHON, "-m", "compileall", "-qq", "-j0", "-x", GENERATED, VENV / "lib"]
    subprocess.run(compileall, capture_output=True)
    stamp.write_text(wanted)
