"""`status` derives a task's state and the reason for it. Nothing stores a state."""

from typing import Literal

from taskpact_policies.evidence import Verdict
from taskpact_policies.life.budget import used_up
from taskpact_policies.life.contract import Contract
from taskpact_policies.life.duties import (
    HUMAN_LANE,
    awaits_pull,
    bot_works_on,
    consults_planner,
    gates,
    lane_name,
    needs_session,
)
from taskpact_policies.life.graph import unmet
from taskpact_policies.life.model import Change, Pact, Task
from taskpact_policies.life.phases import current_phase, workflow_of
from taskpact_policies.life.runs import Hold
from taskpact_policies.phrases import codes
from taskpact_policies.policy import POLICY_PATH
from taskpact_policies.value import Value

State = Literal[
    "invalid",
    "pending_human",
    "queued",
    "running",
    "verifying",
    "verified",
    "blocked",
    "planning_mismatch",
    "done",
    "cancelled",
]
RETRY = "/pact retry"
VERIFY = "/pact verify"


class Status(Value):
    state: State
    reason: str = ""
    command: str | None = None
    evidence: Verdict | None = None
    questions: tuple[str, ...] = ()
    amendment: str | None = None


def status(pact: Pact, task: Task) -> Status:
    return _consent(pact, task) or change_status(pact, pact.change_of(task))


def change_status(pact: Pact, change: Change) -> Status:
    return obstacle(pact, change) or _progress(pact, change)


def obstacle(pact: Pact, change: Change) -> Status | None:
    """Why nothing may run for this change, if so."""
    consents = (_consent(pact, task) for task in pact.tasks_of(change))
    lacking = (
        _whole(pact, change) if change.kind == "feature" else next(filter(None, consents), None)
    )
    if lacking:
        return lacking
    contract = pact.contract(change)
    if not contract:
        return Status(state="invalid", reason="There is no valid spec.")
    if pact.facts.out_of_reach:
        return Status(state="queued", reason=pact.facts.out_of_reach)
    if pact.facts.policy_problems:
        return Status(state="blocked", reason=f"`{POLICY_PATH}` on the default branch has errors.")
    if consults_planner(pact, change):
        return Status(state="running", reason="It is paused while a planner looks into it.")
    if change.work.hold:
        return _held(change.work.hold)
    if wait := unmet(pact, change):
        return Status(state=wait[0], reason=wait[1])
    if needs_session(change):
        return _session_obstacle(pact, change, contract)
    return None


def _whole(pact: Pact, feature: Change) -> Status | None:
    """A feature has its turn once every approved task is done."""
    if feature.merged:
        return Status(state="done", reason="Its PR was merged.")
    if not pact.open:
        return Status(state="cancelled", reason="It was closed. Reopen it to go on.")
    if feature.stopped or feature.pr_closed:
        return Status(state="cancelled", reason="Its branch is kept.", command=RETRY)
    if feature.work.hold and feature.work.hold.kind == "branch":
        return _held(feature.work.hold)
    approved = [task for task in pact.tasks_of(feature) if task.approval]
    if waiting := [task.id for task in approved if not pact.change_of(task).merged]:
        return Status(state="queued", reason=f"Its gates wait for {codes(waiting, most=5)}.")
    if not any(pact.is_inner(pact.change_of(task)) for task in approved):
        cancelled = all(task.cancelled for task in pact.tasks_of(feature))
        return Status(state="cancelled" if cancelled else "pending_human")
    return None


def _consent(pact: Pact, task: Task) -> Status | None:
    """Whether people want this task worked on, as it stands."""
    change = pact.change_of(task)
    approve = f"/pact approve {task.live.name}" if task.live else None
    if change.merged:
        return Status(state="done", reason="Its PR was merged.")
    if not pact.open:
        return Status(state="cancelled", reason="It was closed. Reopen it to go on.")
    if pact.feature and pact.feature.merged:
        return Status(state="cancelled", reason="Its feature was merged without it.")
    if change.pr_closed:
        return Status(state="cancelled", reason="Its PR was closed.", command=approve)
    if task.cancelled:
        return Status(state="cancelled", reason="Any branch is kept.", command=approve)
    if task.approval and task.drifted:
        if not task.live:
            reason = "Its spec went missing or broke after work began. Mend the spec to go on."
        elif task.live.digest == task.approval.terms.digest:
            reason, approve = "Its spec changed after work began, and is now as approved.", RETRY
        else:
            reason = "Its spec changed after work began. Approve the change, or undo it and retry."
        return Status(state="planning_mismatch", reason=reason, command=approve)
    if not task.live:
        return Status(state="invalid", reason="Its spec is missing or has errors.")
    if not task.approval:
        head = task.live.head
        covers = f"The digest covers commit `{head[:7]}`; read its code first." if head else ""
        return Status(state="pending_human", reason=covers, command=approve)
    return None


def _held(hold: Hold) -> Status:
    return Status(
        state="blocked",
        reason=hold.sentence,
        command="/pact answer TEXT" if hold.kind == "question" else RETRY,
        evidence=hold.evidence,
        questions=hold.questions,
        amendment=hold.amendment,
    )


def _session_obstacle(pact: Pact, change: Change, contract: Contract) -> Status | None:
    lane = lane_name(pact, "implementer", contract)
    if not bot_works_on(pact, change):
        why = f"its lane is `{lane}`" if lane == HUMAN_LANE else "this server has no lane"
        how = f"It waits for a PR that says `Closes #{pact.ref.number}`."
        if not awaits_pull(pact):
            how = f"Push the work to `{change.branch}`, and comment `{VERIFY}`."
        return Status(state="queued", reason=f"No agent works on it: {why}. {how}")
    if lane not in pact.facts.lanes:
        known = ", ".join(f"`{name}`" for name in pact.facts.lanes)
        reason = f"This server has no lane `{lane}`. It has {known}."
        return Status(state="blocked", reason=reason, command=RETRY)
    used = list(used_up(change, contract, pact.facts).values())
    # An open session keeps to the budget by itself, and a command spends none of it.
    if used and not change.run and current_phase(pact, change).role:
        return Status(state="blocked", reason=f"{used[0]} is used up.", command=RETRY)
    if change.waits_for:
        reason = f"It waits for {change.waits_for}, whose paths may overlap its own."
        return Status(state="queued", reason=reason)
    return None


def _progress(pact: Pact, change: Change) -> Status:
    work = change.work
    waiting = work.delay or ""
    if work.faults and not change.run and not waiting:
        fault = work.faults[-1]
        waiting = f"It will try again after a fault of the {fault.cause}: {fault.message}"
    if needs_session(change):
        attempt = f"Attempt {work.failures + 1} of {pact.facts.policy.max_attempts}."
        if work.evidence:
            attempt = f"{work.evidence.sentence} {attempt}"
        state: State = "running" if change.claimed and not waiting else "queued"
        phase = f"Phase `{current_phase(pact, change).name}`." * (
            len(workflow_of(pact, change)) > 1
        )
        return Status(
            state=state, reason=waiting or f"{phase} {attempt * bool(work.failures)}".strip()
        )
    results = pact.results(change)
    for gate in gates(pact, change):
        if gate not in results:
            return Status(state="verifying", reason=waiting)
        verdict = results[gate].verdict
        if not verdict.passed:
            return Status(
                state="blocked", reason=verdict.sentence, command=VERIFY, evidence=verdict
            )
    reason = f"Every gate passed on `{(change.head or '')[:7]}`.{_merge_note(pact, change)}"
    return Status(state="verified", reason=reason)


def _merge_note(pact: Pact, change: Change) -> str:
    order, refusal = change.merge, change.merge_refusal
    if not order:
        stands = refusal is not None and refusal.key == pact.gate_key(change)
        return f" It was not merged. {refusal.sentence}" if refusal and stands else ""
    if order.enqueued:
        return " It is in the merge queue."
    if order.behind:
        return f" It will be merged after #{order.behind}."
    return (
        " It is being merged." if order.turn else " It will be merged once the other checks pass."
    )
