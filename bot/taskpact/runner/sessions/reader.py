"""A fresh session that can read one commit, and nothing else."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from taskpact.agents.files import reading_tools
from taskpact.agents.session import run_session
from taskpact.agents.supervisor import ModelFault, Session, Turn
from taskpact.agents.tools import Tool
from taskpact.runner.environment import RunEnvironment
from taskpact.runner.lease import Assignment, RunInput
from taskpact.runner.sessions.metering import meter
from taskpact.runner.sessions.toolkit import open_toolkit
from taskpact.settings import Lane
from taskpact_policies.lifecycle.runs import Spent
from taskpact_policies.spec.schema import TaskSpec

MAX_TURNS = 30
MAX_SECONDS = 15 * 60


@dataclass(frozen=True)
class SessionLane:
    """The lane that a session runs on, and where its turns are counted."""

    lane_name: str
    lane: Lane | None
    on_turn: Callable[[Turn], Awaitable[None]]
    left: Spent | None = None  # of the task's budget, for a session that spends from it


def lane_of(run_input: RunInput) -> SessionLane:
    in_session = run_input.run.job.kind == "session"
    left = run_input.left if in_session and isinstance(run_input, Assignment) else None
    return SessionLane(run_input.lane_name, run_input.lane, meter(run_input), left)


async def read_through(
    environment: RunEnvironment,
    session_lane: SessionLane,
    commit: str,
    role: str,
    prompt: str,
    closing_tools: Sequence[Tool],
    tasks: Sequence[TaskSpec] = (),
) -> str:
    """Why the session ended. Raises the model's fault, if it was one."""
    if not session_lane.lane:
        raise ModelFault("settings", f"This server has no lane `{session_lane.lane_name}`.")
    left = session_lane.left or Spent(turns=MAX_TURNS, seconds=MAX_SECONDS)
    async with (
        environment.workspace.checkout(commit) as tree,
        open_toolkit(environment, tree, role, tasks) as kit,
    ):
        tools = [*reading_tools(tree), *kit.tools, *closing_tools]
        session = Session(
            role=kit.role,
            prompt=prompt,
            tools=lambda: tools,
            tree=tree,
            guidance=kit.guidance,
            rotate_at_tokens=None,
            max_turns=min(MAX_TURNS, left.turns),
            max_seconds=min(MAX_SECONDS, left.seconds),
            on_turn=session_lane.on_turn,
            secrets=environment.secrets,
        )
        ending = await run_session(session, session_lane.lane_name, session_lane.lane)
    if ending.fault:
        raise ending.fault
    return ending.reason
