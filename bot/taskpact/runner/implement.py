"""One implementer's session, from the claim to what it leaves behind."""

from taskpact.agents.session import run_session
from taskpact.agents.supervisor import Ending, Session
from taskpact.runner.bench import Bench, verdict_on
from taskpact.runner.briefs import implementer_brief
from taskpact.runner.checkpoint import checkpoint
from taskpact.runner.conduct import Conduct
from taskpact.runner.lease import Assignment
from taskpact.runner.metering import blocked, faulted, meter
from taskpact.runner.outfit import Outfit, outfit
from taskpact.runner.progress import Progress
from taskpact.settings import Lane
from taskpact.workspace import Conflict
from taskpact_policies.evidence import Verdict
from taskpact_policies.expectation import missing_program
from taskpact_policies.life.events import BaseTried, SessionBegan
from taskpact_policies.life.runs import Context, Outcome
from taskpact_policies.phrases import codes
from taskpact_policies.scope import Fence

ROTATIONS = {"rotated": "context_threshold", "overflow": "context_overflow"}


async def implement(assignment: Assignment, bench: Bench, start: str, base: str) -> Outcome:
    lane = assignment.lane
    if not lane:
        return blocked(f"This server has no lane `{assignment.lane_name}`.")
    if lane.agent != "builtin" and (
        bench.policy.hooks.before_tool or bench.policy.hooks.after_edit
    ):
        return blocked(f"The policy has hooks on tools, which `{lane.agent}` could go around.")
    untried = assignment.change.kind == "task" and assignment.change.work.passed_on_base is None
    if untried and (missing := await _try_base(assignment, bench, base)):
        return blocked(
            f"The acceptance commands need `{missing}`, which the runner lacks. "
            "Install it there or in the policy's `setup`, or retry to go on regardless."
        )
    async with bench.workspace.worktree(assignment.contract.worktree) as tree:
        progress = Progress(assignment, bench, tree, start, base)
        await progress.take_up()
        await bench.set_up(tree)
        if await assignment.lease.must_stop():
            return Outcome(name="stopped")
        async with outfit(bench, tree, assignment.phase.role or "implementer") as kit:
            conduct = Conduct(progress, kit.tools)
            ending = await _converse(conduct, kit, lane)
        return await _leave(conduct, ending, lane)


async def catch_up(assignment: Assignment, bench: Bench, head: str, base_tip: str) -> Outcome:
    """Merge the base in, conflict markers and all, for the next session to mend."""
    conflicts: tuple[str, ...] = ()
    try:
        merged = await bench.mirror.merge(head, base_tip, f"Merge {assignment.change.base}")
    except Conflict as conflict:
        merged, conflicts = conflict.commit, conflict.paths
    fence = Fence.of(assignment.contract.tasks, bench.policy)
    if outside := [path for path in conflicts if fence.refusal(path)]:
        return blocked(f"It conflicts with its base outside the scope, in {codes(outside)}.")
    await bench.mirror.push(await assignment.lease.remote(), merged, assignment.run_ref)
    return Outcome(name="caught_up", head=merged, conflicts=conflicts)


async def _try_base(assignment: Assignment, bench: Bench, base: str) -> str | None:
    """Before any token is spent: what passes already, and which program is missing."""
    assignment.lease.tell("Trying the acceptance commands on the base")
    async with bench.workspace.checkout(base) as tree:
        await bench.set_up(tree)
        outputs = {c: await bench.run(tree, c, base) for c in assignment.contract.acceptance}
    verdicts = [verdict_on(check, output) for check, output in outputs.items()]
    passed = tuple(verdict.command for verdict in verdicts if verdict.passed and verdict.command)
    await assignment.lease.report(BaseTried(assignment.run.id, passed))
    return next(filter(None, map(missing_program, outputs.values())), None)


async def _converse(conduct: Conduct, kit: Outfit, lane: Lane) -> Ending:
    assignment, bench = conduct.assignment, conduct.bench
    change = assignment.change
    so_far = (await conduct.progress.survey()).changes
    await assignment.lease.report(SessionBegan(assignment.run.id, lane.rotate_at_tokens))
    assignment.lease.tell(f"Session {change.tally.sessions + 1}, on {lane.model}")
    session = Session(
        role=kit.role,
        prompt=implementer_brief(assignment, so_far),
        tools=conduct.tools,
        tree=conduct.progress.tree,
        env={"TASKPACT_BASE": conduct.progress.base},
        guidance=kit.guidance,
        rotate_at_tokens=lane.rotate_at_tokens,
        max_turns=assignment.left.turns,
        max_seconds=assignment.left.seconds,
        should_stop=conduct.should_stop,
        before_tools=assignment.lease.must_stop,
        interrupted=assignment.lease.interrupted,
        on_turn=meter(assignment),
        secrets=bench.secrets,
    )
    return await run_session(session, assignment.lane_name, lane)


async def _leave(conduct: Conduct, ending: Ending, lane: Lane) -> Outcome:
    progress, change = conduct.progress, conduct.assignment.change
    outcome = conduct.outcome or _outcome_of(ending, conduct.assignment)
    survey = conduct.passed or await progress.survey()
    await conduct.report_strays(survey)
    listed = change.checkpoint.handoff.blockers if change.checkpoint else ()
    news = survey.edited or len(survey.strays) > len(listed)
    if not (outcome.done or outcome.name in ("checkpointed", "stuck") or news):
        return outcome
    what = (
        "The work is finished." if outcome.done else f"Checkpoint {change.tally.checkpoints + 1}."
    )
    head = await progress.save(survey, what)
    diff = await conduct.bench.mirror.changes(progress.base, head)
    outcome = outcome.but(head=head, diff=tuple(diff))
    if outcome.done:
        return outcome.but(done=outcome.done.but(head=head))
    context = Context(prompt_tokens=ending.prompt_tokens, threshold_tokens=lane.rotate_at_tokens)
    reason = ROTATIONS.get(ending.reason, outcome.name)
    taken = checkpoint(conduct, survey, reason=reason, head=head, diff=diff, context=context)
    return outcome.but(checkpoint=taken)


def _outcome_of(ending: Ending, assignment: Assignment) -> Outcome:
    lane_name = assignment.lane_name
    if ending.fault:
        return faulted(ending.fault)
    if ending.reason == "overflow" and not ending.usage.requests:
        return blocked(f"The contract alone overflows the context of `lanes.{lane_name}.model`.")
    if ending.reason in ROTATIONS:
        return Outcome(name="checkpointed")
    if ending.reason == "silent":
        sentence = "The agent stopped calling tools, and never said that it was done."
        return Outcome(name="silent", failure=Verdict(status="failed", sentence=sentence))
    return Outcome(
        name=assignment.lease.stopped_by if ending.reason == "stopped" else ending.reason
    )
