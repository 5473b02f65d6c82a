"""The user's own repository, which is asked questions and never changed."""

import subprocess
from pathlib import Path

from taskpact.settings import SettingsError


def git(repo: Path, *args: str, failure: str) -> str:
    command = ["git", "-C", str(repo), *args]
    done = subprocess.run(command, capture_output=True, text=True, errors="surrogateescape")
    if done.returncode:
        raise SettingsError(failure)
    return done.stdout.strip()
