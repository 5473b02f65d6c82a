"""A throwaway environment on a local repository, which is only ever read."""

import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from taskpact.runner.environment import RunEnvironment
from taskpact.settings import Settings, SettingsError
from taskpact.workspace import Mirror, Remote, Workspace, open_sandbox
from taskpact.workspace.checkout import git
from taskpact_policies.policy import POLICY_PATH, Policy, read_policy


@asynccontextmanager
async def scratch_environment(
    settings: Settings, repo: Path, trusted: str, *others: str
) -> AsyncIterator[RunEnvironment]:
    """It has these commits, and the policy of the first."""
    where = "rev-parse", "--path-format=absolute", "--git-common-dir"
    remote = Remote(git(repo, *where, failure=f"{repo} is not in a git repository."))
    sandbox = await open_sandbox(
        settings.sandbox, settings.private_paths(), settings.disk_reserve_mb
    )
    with tempfile.TemporaryDirectory(prefix="taskpact-scratch-") as folder:
        workspace = Workspace(Path(folder), sandbox)
        for commit in (trusted, *others):
            await workspace.mirror.fetch_commit(remote, commit)
        yield RunEnvironment(
            workspace, await _policy_at(workspace.mirror, trusted), trusted, settings
        )


async def _policy_at(mirror: Mirror, commit: str) -> Policy:
    text = await mirror.read(commit, POLICY_PATH) or b""
    policy, problems = read_policy(text.decode(errors="replace"))
    if not policy:
        lines = (f"{POLICY_PATH}:{p.line}: {p.field}: {p.message}" for p in problems)
        raise SettingsError("\n".join(["The base's policy has errors. Mend it there.", *lines]))
    return policy
