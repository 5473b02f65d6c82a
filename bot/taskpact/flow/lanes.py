"""Which lane a run gets, and whether it may spend anything today."""

import asyncio

from taskpact.agents.prices import has_price
from taskpact.flow.parts import Parts
from taskpact.settings import Lane
from taskpact.store.ledger import DAY, Ledger
from taskpact_policies.life.budget import budget_of
from taskpact_policies.life.duties import lane_name
from taskpact_policies.life.model import Pact
from taskpact_policies.life.runs import Delay, Outcome, Run
from taskpact_policies.phrases import codes

FULL_WAIT_SECONDS = 10
CAP_WAIT_SECONDS = 900  # the operator may raise the cap before midnight
MAX_COOL_SECONDS = 3600
ROLES = {"review": "reviewer", "plan": "planner", "consult": "planner"}


def asked_lane(pact: Pact, run: Run) -> str | None:
    """None for a run that needs no model."""
    role = run.job.phase.role if run.job.kind == "session" else ROLES.get(run.job.kind)
    change = pact.changes.get(run.job.change)
    contract = pact.contract(change) if change and role == "implementer" else None
    return lane_name(pact, role, contract) if role else None


async def take_lane(parts: Parts, pact: Pact, run: Run, asked: str) -> str | Outcome:
    if cap := await reached_cap(parts, pact.ref.repo_key):
        wait = min(DAY - parts.clock() % DAY, CAP_WAIT_SECONDS)
        return _delayed(f"This repository has reached {cap}. Work goes on at midnight UTC.", wait)
    chain = await asyncio.to_thread(_within_budget, parts.settings.chain(asked), pact, run)
    limits = {name: lane.max_concurrent for name, lane in chain.items()}
    if not limits:
        return asked  # the runner says that there is no such lane
    name, cooling = await asyncio.to_thread(Ledger(parts.pacts.database).take_lane, run.id, limits)
    if name:
        return name
    why = "cooling down after a fault" if cooling > 0 else "busy"
    return _delayed(
        f"It waits for the lane {codes(list(limits), 'or')}, which is {why}.",
        cooling if cooling > 0 else FULL_WAIT_SECONDS,
    )


async def after_fault(parts: Parts, asked: str, name: str, outcome: Outcome) -> Outcome:
    """A provider's fault rests its lane for every run, and a fallback may take over at once."""
    fault, lane = outcome.fault, parts.settings.lanes.get(name)
    if not fault or fault.cause != "provider" or not lane:
        return outcome
    others = len(parts.settings.chain(asked)) > 1
    seconds = min(max(fault.retry_after or 0, lane.cool_down_seconds * others), MAX_COOL_SECONDS)
    await asyncio.to_thread(Ledger(parts.pacts.database).cool, name, seconds)
    return outcome.but(fault=fault.but(retry_after=None)) if others else outcome


async def reached_cap(parts: Parts, repo: str) -> str | None:
    limits = parts.settings.limits
    usd, tokens = await asyncio.to_thread(Ledger(parts.pacts.database).today, repo)
    if usd >= limits.daily_usd:
        return f"its daily cap, `limits.daily_usd: {limits.daily_usd:g}`"
    if tokens >= limits.daily_tokens:
        return f"its daily cap, `limits.daily_tokens: {limits.daily_tokens}`"
    return None


def _within_budget(chain: dict[str, Lane], pact: Pact, run: Run) -> dict[str, Lane]:
    """No fallback of unknown price under a `max_usd`. The runner speaks for the first lane."""
    change = pact.changes.get(run.job.change)
    contract = pact.contract(change) if change else None
    if not contract or not budget_of(contract, pact.facts).max_usd:
        return chain
    return {name: lane for n, (name, lane) in enumerate(chain.items()) if not n or has_price(lane)}


def _delayed(sentence: str, seconds: float) -> Outcome:
    return Outcome(name="delayed", delay=Delay(sentence=sentence, seconds=seconds))
