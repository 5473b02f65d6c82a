"""The phases that write nothing. Each hands on a small report, never its transcript."""

from pydantic import BaseModel

from taskpact.agents.tools import Close, Question, Tool
from taskpact.runner.bench import Bench, summed_up
from taskpact.runner.briefs import reviewer_brief
from taskpact.runner.lease import Assignment
from taskpact.runner.metering import blocked
from taskpact.runner.reader import read_through, seat_of
from taskpact.runner.review import review
from taskpact_policies.evidence import Verdict
from taskpact_policies.life.runs import Hold, Outcome, Report
from taskpact_policies.redact import redact
from taskpact_policies.spec.schema import Check

MAX_POINTS = 20


class Findings(BaseModel):
    summary: str
    points: list[str] = []


async def run_phase(assignment: Assignment, bench: Bench, head: str, base: str) -> Outcome:
    phase = assignment.phase
    assignment.lease.tell(f"Phase {phase.name}")
    if phase.role == "reviewer":
        return _judged(await review(assignment, bench, head, base))
    if phase.role:
        return await _study(assignment, bench, phase.role, head, base)
    checks = (
        [Check(cmd=phase.cmd, expect="passes")] if phase.cmd else assignment.contract.acceptance
    )
    return _judged(summed_up(await bench.check_commit(head, checks, base), f"in `{phase.name}`"))


def _judged(verdict: Verdict) -> Outcome:
    if verdict.status == "error":
        return blocked(verdict.sentence)
    if not verdict.passed:
        return Outcome(name="rejected", failure=verdict)
    return Outcome(name="reported", report=Report(summary=verdict.sentence))


async def _study(assignment: Assignment, bench: Bench, role: str, head: str, base: str) -> Outcome:
    outcomes = []

    async def report(said: Findings) -> str:
        points = tuple(bench.words(point, 400) for point in said.points[:MAX_POINTS])
        found = Report(summary=bench.words(said.summary, 1500), points=points)
        outcomes.append(Outcome(name="reported", report=found))
        raise Close

    async def ask(said: Question) -> str:
        questions = (bench.words(said.question, 4000),)
        hold = Hold(kind="question", sentence=f"The {role} has a question.", questions=questions)
        outcomes.append(Outcome(name="question", hold=hold))
        raise Close

    tools = [
        Tool("report", "End this phase, for those who come after you.", Findings, report),
        Tool("ask", "Pause the task until a maintainer answers.", Question, ask),
    ]
    diff = redact(await bench.mirror.diff(base, head), bench.secrets)
    prompt = reviewer_brief(assignment, diff)
    reason = await read_through(bench, seat_of(assignment), head, role, prompt, tools)
    unfinished = f"The phase `{assignment.phase.name}` ended with no report (`{reason}`)."
    return outcomes[0] if outcomes else blocked(unfinished)
