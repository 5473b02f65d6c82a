"""A planner on a local repository, with no database."""

import sys
from pathlib import Path

from taskpact.agents.roles import RoleError
from taskpact.agents.supervisor import ModelFault, Turn
from taskpact.runner.planner import Planner
from taskpact.runner.reader import Seat
from taskpact.server.scratch import scratch_bench
from taskpact.settings import Settings, SettingsError
from taskpact.workspace.checkout import git
from taskpact_policies.life.runs import Outcome


async def plan_locally(settings: Settings, repo: Path, request: str) -> Outcome:
    outside = f"{repo} is not in a git repository with a commit."
    head = git(repo, "rev-parse", "--verify", "HEAD", failure=outside)
    async with scratch_bench(settings, repo, head) as bench:
        name = bench.policy.lanes.get("planner", "default")
        try:
            return await Planner(bench, Seat(name, settings.lanes.get(name), _tell)).plan(
                request, "", ()
            )
        except (ModelFault, RoleError) as fault:
            raise SettingsError(str(fault)) from None


async def _tell(turn: Turn) -> None:
    print("; ".join(turn.calls), file=sys.stderr)
