"""The review gate: a fresh session that can read, and nothing else."""

from pydantic import BaseModel

from taskpact.agents.tools import Close, Refusal, Tool
from taskpact.runner.bench import Bench
from taskpact.runner.briefs import reviewer_brief
from taskpact.runner.lease import Assignment
from taskpact.runner.reader import read_through, seat_of
from taskpact_policies.evidence import Verdict
from taskpact_policies.phrases import count
from taskpact_policies.redact import redact
from taskpact_policies.scope import Fence

MAX_FINDINGS = 50


class Finding(BaseModel):
    path: str
    line: int | None = None
    text: str


class Opinion(BaseModel):
    approve: bool
    findings: list[Finding] = []


async def review(assignment: Assignment, bench: Bench, head: str, base: str) -> Verdict:
    """Raises the model's fault, if one ends the session."""
    opinions: list[Opinion] = []

    async def conclude(opinion: Opinion) -> str:
        if not opinion.approve and not opinion.findings:
            raise Refusal("To withhold approval, give a finding that says what to mend.")
        opinions.append(opinion)
        raise Close

    diff = redact(await bench.mirror.diff(base, head), bench.secrets)
    prompt = reviewer_brief(assignment, diff)
    tools = [Tool("verdict", "End the review.", Opinion, conclude)]
    reason = await read_through(bench, seat_of(assignment), head, "reviewer", prompt, tools)
    if not opinions:
        sentence = f"Could not run: the reviewer gave no verdict (`{reason}`)."
        return Verdict(status="error", sentence=sentence)
    return _weigh(opinions[0], Fence.of(assignment.contract.tasks, bench.policy), bench, head)


def _weigh(opinion: Opinion, fence: Fence, bench: Bench, head: str) -> Verdict:
    """A finding counts only if the scope can mend it."""
    findings = []
    for finding in opinion.findings[:MAX_FINDINGS]:
        path = redact(finding.path, bench.secrets).removeprefix("./")[:500]
        advice = opinion.approve or fence.refusal(path) or finding.text.startswith("Advice:")
        text = bench.words(finding.text.removeprefix("Advice:"), 2000)
        findings.append(
            Verdict(
                status="note" if advice else "failed",
                sentence=f"{'Advice on' if advice else 'In'} `{path}`: {' '.join(text.split())}",
                path=path,
                line=max(finding.line or 1, 1),
            )
        )
    if faults := sum(finding.status == "failed" for finding in findings):
        sentence = f"The reviewer found {count(faults, 'thing')} to mend in `{head[:7]}`."
        return Verdict(status="failed", sentence=sentence, children=tuple(findings))
    sentence = f"The reviewer found nothing in `{head[:7]}` that this task must mend."
    return Verdict(status="passed", sentence=sentence, children=tuple(findings))
