"""Runs one session on a lane's agent."""

import asyncio
import threading
from typing import TYPE_CHECKING

from taskpact.agents.supervisor import Ending, Session, Supervisor
from taskpact.settings import Lane

if TYPE_CHECKING:
    from taskpact.agents.builtin import BuiltinAgent
    from taskpact.agents.external.agent import ExternalAgent

# Two threads that import one package at once can each see it half made.
_importing = threading.Lock()


async def run_session(session: Session, lane_name: str, lane: Lane) -> Ending:
    # A vendor's SDK takes seconds to import: only on first use, and never on the event loop.
    agent = await asyncio.to_thread(_load_agent, session, lane_name, lane)
    supervisor = Supervisor(session, lane_name)
    return await supervisor.watch(agent.work(supervisor))


def _load_agent(session: Session, lane_name: str, lane: Lane) -> "BuiltinAgent | ExternalAgent":
    with _importing:
        if lane.agent != "builtin":
            from taskpact.agents.external.agent import ExternalAgent

            assert session.tree
            return ExternalAgent(lane_name, lane, session.tree, session.env)
        from taskpact.agents.builtin import BuiltinAgent

        return BuiltinAgent(lane_name, lane)
