"""A reviewer's session: a fresh session that can read, and nothing else."""

from pydantic import BaseModel

from taskpact.agents.tools import Close, Tool, ToolRefusal
from taskpact.runner.environment import RunEnvironment
from taskpact.runner.lease import Assignment
from taskpact.runner.sessions.briefs import reviewer_brief
from taskpact.runner.sessions.reader import lane_of, read_through
from taskpact_policies.evidence import Verdict
from taskpact_policies.phrases import count
from taskpact_policies.redact import redact
from taskpact_policies.scope import AllowedPaths

MAX_FINDINGS = 50


class Finding(BaseModel):
    path: str
    line: int | None = None
    text: str


class Opinion(BaseModel):
    approve: bool
    findings: list[Finding] = []


async def ask_reviewer(
    assignment: Assignment, environment: RunEnvironment, head: str, base: str
) -> Verdict:
    """Raises the model's fault, if one ends the session."""
    opinions: list[Opinion] = []

    async def conclude(opinion: Opinion) -> str:
        if not opinion.approve and not opinion.findings:
            raise ToolRefusal("To withhold approval, give a finding that says what to mend.")
        opinions.append(opinion)
        raise Close

    diff = redact(await environment.mirror.diff(base, head), environment.secrets)
    prompt = reviewer_brief(assignment, diff)
    tools = [Tool("verdict", "End the review.", Opinion, conclude)]
    reason = await read_through(environment, lane_of(assignment), head, "reviewer", prompt, tools)
    if not opinions:
        sentence = f"Could not run: the reviewer gave no verdict (`{reason}`)."
        return Verdict(status="error", sentence=sentence)
    return _weigh(
        opinions[0],
        AllowedPaths.of(assignment.contract.tasks, environment.policy),
        environment,
        head,
    )


def _weigh(
    opinion: Opinion, allowed: AllowedPaths, environment: RunEnvironment, head: str
) -> Verdict:
    """A finding counts only if the scope can mend it."""
    findings = []
    for finding in opinion.findings[:MAX_FINDINGS]:
        path = redact(finding.path, environment.secrets).removeprefix("./")[:500]
        advice = opinion.approve or allowed.refusal(path) or finding.text.startswith("Advice:")
        text = environment.words(finding.text.removeprefix("Advice:"), 2000)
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
