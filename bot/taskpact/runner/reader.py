"""A fresh session that can read one commit, and nothing else."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from taskpact.agents.files import reading_tools
from taskpact.agents.session import run_session
from taskpact.agents.supervisor import ModelFault, Session, Turn
from taskpact.agents.tools import Tool
from taskpact.runner.bench import Bench
from taskpact.runner.lease import Assignment, Errand
from taskpact.runner.metering import meter
from taskpact.runner.outfit import outfit
from taskpact.settings import Lane
from taskpact_policies.life.runs import Spent

MAX_TURNS = 30
MAX_SECONDS = 15 * 60


@dataclass(frozen=True)
class Seat:
    """The lane that a session runs on, and where its turns are counted."""

    lane_name: str
    lane: Lane | None
    on_turn: Callable[[Turn], Awaitable[None]]
    left: Spent | None = None  # of the task's budget, for a session that spends from it


def seat_of(errand: Errand) -> Seat:
    in_session = errand.run.job.kind == "session"
    left = errand.left if in_session and isinstance(errand, Assignment) else None
    return Seat(errand.lane_name, errand.lane, meter(errand), left)


async def read_through(
    bench: Bench, seat: Seat, commit: str, role: str, prompt: str, closing_tools: Sequence[Tool]
) -> str:
    """Why the session ended. Raises the model's fault, if it was one."""
    if not seat.lane:
        raise ModelFault("settings", f"This server has no lane `{seat.lane_name}`.")
    left = seat.left or Spent(turns=MAX_TURNS, seconds=MAX_SECONDS)
    async with bench.workspace.checkout(commit) as tree, outfit(bench, tree, role) as kit:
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
            on_turn=seat.on_turn,
            secrets=bench.secrets,
        )
        ending = await run_session(session, seat.lane_name, seat.lane)
    if ending.fault:
        raise ending.fault
    return ending.reason
