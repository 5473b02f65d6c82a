"""The integration gate: every command, on the head merged with the base's tip."""

from collections.abc import Sequence

from taskpact.runner.environment import RunEnvironment, SetupFailed, summed_up
from taskpact.runner.gates.common import Commits, setup_verdict
from taskpact.runner.lease import Assignment
from taskpact.workspace import Conflict
from taskpact_policies.evidence import Verdict
from taskpact_policies.spec.schema import Check


async def integration(
    assignment: Assignment, environment: RunEnvironment, commits: Commits
) -> Verdict:
    contract, head, base_tip = assignment.contract, commits.head, commits.base_tip
    try:
        merged = await environment.mirror.merge(head, base_tip, "Merge for the integration gate")
    except Conflict as conflict:
        return Verdict(
            status="failed",
            sentence=f"`{head[:7]}` conflicts with its base at `{base_tip[:7]}`.",
            children=tuple(
                Verdict(status="failed", sentence=f"`{path}` conflicts.", path=path)
                for path in conflict.paths
            ),
        )
    own = [*contract.acceptance, *contract.shared.integration]
    checks = list(dict.fromkeys([*own, *environment.policy.integration]))
    try:
        verdicts = await environment.check_commit(merged, checks, base_tip)
    except SetupFailed as failure:
        return await setup_verdict(environment, failure, base_tip)
    verdict = summed_up(verdicts, f"on `{head[:7]}` merged with `{base_tip[:7]}`")
    failed = [check for check, result in zip(checks, verdicts, strict=True) if not result.passed]
    # Only where the task's own commands all pass can the base alone be at fault.
    if failed and not set(failed) & set(own) and await _all_fail(environment, failed, base_tip):
        sentence = (
            f"The policy's checks fail on the base `{base_tip[:7]}` too. Mend the base first."
        )
        return verdict.but(status="error", sentence=sentence)
    return verdict


async def _all_fail(environment: RunEnvironment, checks: Sequence[Check], commit: str) -> bool:
    """The policy's commands run in order, since one may build what the next needs."""
    try:
        verdicts = await environment.check_commit(commit, environment.policy.integration, commit)
    except SetupFailed:
        return False
    on_base = dict(zip(environment.policy.integration, verdicts, strict=True))
    return not any(on_base[check].passed for check in checks)
