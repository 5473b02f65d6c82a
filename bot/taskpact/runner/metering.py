"""What all roles share: reporting each turn, and reading a model's fault."""

import asyncio
from collections.abc import Awaitable, Callable

from taskpact.agents.prices import has_price, priced
from taskpact.agents.supervisor import ModelFault, Turn
from taskpact.runner.lease import Assignment, Errand
from taskpact.settings import Lane
from taskpact_policies.life.budget import budget_of
from taskpact_policies.life.events import Turned
from taskpact_policies.life.runs import Fault, Hold, Outcome


def meter(errand: Errand) -> Callable[[Turn], Awaitable[None]]:
    async def on_turn(turn: Turn) -> None:
        calls = "; ".join(turn.calls) or "(no tool call)"
        errand.lease.tell(f"{turn.usage.prompt_tokens:>7,} tokens  {calls}")
        usage = (
            await asyncio.to_thread(priced, errand.lane, turn.usage) if errand.lane else turn.usage
        )
        await errand.lease.report(Turned(errand.run.id, usage, turn.seconds))

    return on_turn


def escapes_budget(assignment: Assignment, lane: Lane) -> bool:
    """What has no price would never count towards `max_usd`."""
    return bool(budget_of(assignment.contract, assignment.facts).max_usd) and not has_price(lane)


def faulted(fault: ModelFault) -> Outcome:
    if fault.cause == "settings":
        return blocked(fault.message)
    cause = Fault(cause="provider", message=fault.message, retry_after=fault.retry_after)
    return Outcome(name="provider", fault=cause)


def blocked(sentence: str) -> Outcome:
    return Outcome(name="blocked", hold=Hold(sentence=sentence))
