"""From an assignment to its outcome, with every failure given its cause."""

from collections.abc import Awaitable, Sequence
from functools import partial

from taskpact.agents.roles import RoleError
from taskpact.agents.supervisor import ModelFault
from taskpact.runner import gates
from taskpact.runner.bench import Bench, SetupFailed
from taskpact.runner.implement import catch_up, implement
from taskpact.runner.lease import Assignment, Errand
from taskpact.runner.metering import blocked, escapes_budget, faulted
from taskpact.runner.phases import run_phase
from taskpact.runner.planner import Planner
from taskpact.runner.reader import seat_of
from taskpact.runner.review import review
from taskpact.workspace.errors import PushRefused, SandboxUnavailable, WorkspaceError
from taskpact.workspace.workspace import Workspace
from taskpact_policies.history import Past
from taskpact_policies.life.events import Logged
from taskpact_policies.life.model import Request
from taskpact_policies.life.runs import Fault, GateKey, Hold, Outcome, Result
from taskpact_policies.scope import Fence


async def perform(assignment: Assignment, workspace: Workspace) -> Outcome:
    return await _with_causes(_perform(assignment, workspace))


async def perform_plan(
    errand: Errand, request: Request, history: Sequence[Past], workspace: Workspace
) -> Outcome:
    async def plan() -> Outcome:
        branch = errand.facts.default_branch
        tip = await workspace.mirror.fetch(await errand.lease.remote(), f"refs/heads/{branch}")
        if not tip:
            return blocked(f"The repository has no branch `{branch}`.")
        bench = Bench(workspace, errand.facts.policy, tip, errand.settings)
        planner = Planner(bench, seat_of(errand))
        return await planner.plan(request.text, request.guidance, history)

    return await _with_causes(plan())


async def _with_causes(work: Awaitable[Outcome]) -> Outcome:
    try:
        return await work
    except SetupFailed as failure:
        hold = Hold(sentence=failure.verdict.sentence, evidence=failure.verdict)
        return Outcome(name="setup_failed", hold=hold)
    except ModelFault as fault:
        return faulted(fault)
    except (SandboxUnavailable, PushRefused, RoleError) as error:
        return blocked(str(error))
    except WorkspaceError as error:
        return lost(str(error))


def lost(message: str, retry_after: float | None = None) -> Outcome:
    fault = Fault(cause="infrastructure", message=message, retry_after=retry_after)
    return Outcome(name="infrastructure", fault=fault)


async def _perform(assignment: Assignment, workspace: Workspace) -> Outcome:
    if (lane := assignment.lane) and escapes_budget(assignment, lane):
        return blocked(
            f"`max_usd` cannot be kept to, since the price of `{lane.model}` is unknown. "
            f"Set `lanes.{assignment.lane_name}.prices`."
        )
    mirror, change, facts = workspace.mirror, assignment.change, assignment.facts
    remote = await assignment.lease.remote()
    tips = {}
    for branch in dict.fromkeys([facts.default_branch, change.base]):
        if not (tip := await mirror.fetch(remote, f"refs/heads/{branch}")):
            return blocked(f"The repository has no branch `{branch}`.")
        tips[branch] = tip
    key, base_tip = assignment.run.job.key, tips[change.base]
    head = key.head if key else change.head or base_tip
    await mirror.fetch_commit(remote, head)
    base = await mirror.merge_base(base_tip, head)
    if not base:
        return blocked(f"`{change.branch}` shares no history with `{change.base}`.")
    queued = key is not None and key.head != change.head  # a merge queue mixes in anyone's PRs
    own_code = not (queued or any(terms.head for terms in assignment.contract.terms))
    trusted, keep_log = tips[facts.default_branch], partial(_keep_log, assignment)
    bench = Bench(workspace, facts.policy, trusted, assignment.settings, own_code, keep_log)
    if assignment.run.job.kind == "consult":
        planner = Planner(bench, seat_of(assignment))
        return await planner.consult(assignment.contract, change, head)
    if not key and not assignment.phase.writes:
        return await run_phase(assignment, bench, head, base)
    if not key and change.work.catch_up:
        return await catch_up(assignment, bench, head, base_tip)
    if not key:
        return await implement(assignment, bench, head, base)
    result = await _gate(assignment, bench, key, base, base_tip)
    return Outcome(name=result.verdict.status, result=result)


async def _keep_log(errand: Errand, command: str, text: str) -> None:
    await errand.lease.report(Logged(errand.run.id, command, text))


async def _gate(
    assignment: Assignment, bench: Bench, key: GateKey, base: str, base_tip: str
) -> Result:
    contract, work = assignment.contract, assignment.change.work
    match assignment.run.job.kind:
        case "verifier" if assignment.change.kind == "feature":
            verdict = await gates.feature_verifier(bench, contract, key.head, base)
        case "verifier":
            verdict = await gates.verifier(
                bench,
                contract,
                key.head,
                base,
                done=work.done,
                passed_on_base=work.passed_on_base,
            )
        case "integration":
            verdict = await gates.integration(bench, contract, key.head, base_tip)
        case _:
            return Result(key=key, verdict=await review(assignment, bench, key.head, base))
    # No agent's stray file is ever pushed, so trouble outside the scope is for people to settle.
    fence = Fence.of(contract.tasks, bench.policy)
    paths = (part.path for part in verdict.walk() if part.path and part.status == "failed")
    mendable = not any(fence.refusal(path) for path in paths)
    return Result(key=key, verdict=verdict, base_tip=base_tip, mendable=mendable)
