"""The review gate: a model's reading of the diff."""

from taskpact.runner.environment import RunEnvironment
from taskpact.runner.gates.common import Commits
from taskpact.runner.lease import Assignment
from taskpact.runner.sessions.reviewer import ask_reviewer
from taskpact_policies.evidence import Verdict


async def review(assignment: Assignment, environment: RunEnvironment, commits: Commits) -> Verdict:
    return await ask_reviewer(assignment, environment, commits.head, commits.base)
