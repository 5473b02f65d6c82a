"""A planner on a local repository, with no database."""

import sys
import tempfile
from pathlib import Path

from taskpact.agents.roles import RoleError
from taskpact.agents.supervisor import ModelFault, Turn
from taskpact.runner.bench import Bench
from taskpact.runner.planner import Planner
from taskpact.settings import Settings, SettingsError
from taskpact.workspace import Remote, Workspace, open_sandbox
from taskpact.workspace.checkout import git, policy_at
from taskpact_policies.life.runs import Outcome


async def plan_locally(settings: Settings, repo: Path, request: str) -> Outcome:
    outside = f"{repo} is not in a git repository with a commit."
    head = git(repo, "rev-parse", "--verify", "HEAD", failure=outside)
    folder = git(repo, "rev-parse", "--path-format=absolute", "--git-common-dir", failure=outside)
    sandbox = await open_sandbox(settings.sandbox, settings.private_paths())
    with tempfile.TemporaryDirectory(prefix="taskpact-plan-") as scratch:
        workspace = Workspace(Path(scratch), sandbox)
        await workspace.mirror.fetch_commit(Remote(folder), head)
        bench = Bench(
            workspace,
            await policy_at(workspace.mirror, head),
            head,
            settings.secrets(),
            settings=settings,
        )
        name = bench.policy.lanes.get("planner", "default")
        try:
            return await Planner(bench, name, settings.lanes.get(name), _tell).plan(request, "", ())
        except (ModelFault, RoleError) as fault:
            raise SettingsError(str(fault)) from None


async def _tell(turn: Turn) -> None:
    print("; ".join(turn.calls), file=sys.stderr)
