"""A fresh session that can read one commit, and nothing else."""

from collections.abc import Awaitable, Callable, Sequence

from taskpact.agents.files import reading_tools
from taskpact.agents.session import run_session
from taskpact.agents.supervisor import ModelFault, Session, Turn
from taskpact.agents.tools import Tool
from taskpact.runner.bench import Bench
from taskpact.runner.outfit import outfit
from taskpact.settings import Lane
from taskpact_policies.life.runs import Spent

MAX_TURNS = 30
MAX_SECONDS = 15 * 60


async def read_through(
    bench: Bench,
    commit: str,
    role: str,
    prompt: str,
    closing_tools: Sequence[Tool],
    lane_name: str,
    lane: Lane | None,
    on_turn: Callable[[Turn], Awaitable[None]],
    left: Spent | None = None,
) -> str:
    """Why the session ended. Raises the model's fault, if it was one.

    `left` is the rest of the task's budget, for a session that spends from it.
    """
    if not lane:
        raise ModelFault("settings", f"This server has no lane `{lane_name}`.")
    async with bench.workspace.checkout(commit) as tree, outfit(bench, tree, role) as kit:
        tools = [*reading_tools(tree), *kit.tools, *closing_tools]
        session = Session(
            role=kit.role,
            prompt=prompt,
            tools=lambda: tools,
            tree=tree,
            guidance=kit.guidance,
            rotate_at_tokens=None,
            max_turns=min(MAX_TURNS, left.turns) if left else MAX_TURNS,
            max_seconds=min(MAX_SECONDS, left.seconds) if left else MAX_SECONDS,
            on_turn=on_turn,
            secrets=bench.secrets,
        )
        ending = await run_session(session, lane_name, lane)
    if ending.fault:
        raise ending.fault
    return ending.reason
