"""The user's own repository, which is asked questions and never changed."""

import subprocess
from pathlib import Path

from taskpact.settings import SettingsError
from taskpact.workspace.mirror import Mirror
from taskpact_policies.policy import POLICY_PATH, Policy, read_policy


def git(repo: Path, *args: str, failure: str) -> str:
    command = ["git", "-C", str(repo), *args]
    done = subprocess.run(command, capture_output=True, text=True, errors="surrogateescape")
    if done.returncode:
        raise SettingsError(failure)
    return done.stdout.strip()


async def policy_at(mirror: Mirror, commit: str) -> Policy:
    text = await mirror.read(commit, POLICY_PATH) or b""
    policy, problems = read_policy(text.decode(errors="replace"))
    if not policy:
        lines = (f"{POLICY_PATH}:{p.line}: {p.field}: {p.message}" for p in problems)
        raise SettingsError("\n".join(["The base's policy has errors. Mend it there.", *lines]))
    return policy
