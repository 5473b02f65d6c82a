"""Who does what for a change: people or a lane, a planner, and which gates."""

from taskpact_policies.life.contract import Contract
from taskpact_policies.life.model import WHOLE, Change, Facts, Pact
from taskpact_policies.life.runs import Gate

HUMAN_LANE = "human"
MAX_CONSULTS = 3


def needs_session(change: Change) -> bool:
    work = change.work
    repair = change.kind == "feature" and bool(work.evidence or work.feedback)
    return not work.finished and (change.kind == "task" or repair)


def consults_planner(pact: Pact, change: Change) -> bool:
    work, staffed = change.work, lane_name(pact, "planner") in pact.facts.lanes
    return bool(work.hold and work.hold.for_planner and staffed and work.consults < MAX_CONSULTS)


def lane_name(pact: Pact, role: str, contract: Contract | None = None) -> str:
    asked = contract.tasks[0].lane if contract and len(contract.terms) == 1 else None
    return asked or pact.facts.policy.lanes.get(role, "default")


def bot_works_on(pact: Pact, change: Change) -> bool:
    lane = lane_name(pact, "implementer", pact.contract(change))
    return change.kind != "adopted" and lane != HUMAN_LANE and bool(pact.facts.lanes)


def awaits_pull(pact: Pact) -> bool:
    """Whether this issue's one task is for people to do, in a PR that says it closes it."""
    if len(pact.changes) != 1 or WHOLE in pact.changes:
        return False
    [change] = pact.changes.values()
    live = pact.tasks[change.key].live
    asked = live.task.lane if live else None
    human = (asked or lane_name(pact, "implementer")) == HUMAN_LANE or not pact.facts.lanes
    return (human and not change.head) if change.kind == "task" else (human or not live)


def gates(pact: Pact, change: Change) -> list[Gate]:
    return ["verifier"] if pact.is_inner(change) else gates_of(pact.facts)


def gates_of(facts: Facts) -> list[Gate]:
    """In order: deterministic before semantic."""
    policy, lanes = facts.policy, facts.lanes
    # A reviewer that the policy names but the server lacks is an error, not a missing check.
    reviewer = "default" in lanes or (bool(lanes) and "reviewer" in policy.lanes)
    if policy.review and reviewer:
        return ["verifier", "integration", "review"]
    return ["verifier", "integration"]
