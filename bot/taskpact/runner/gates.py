"""The deterministic gates. Each takes a bench and a contract, and returns a verdict."""

from collections.abc import Collection, Sequence

from taskpact.runner.bench import Bench, SetupFailed, summed_up
from taskpact.workspace.errors import Conflict
from taskpact_policies.evidence import Verdict
from taskpact_policies.life.contract import Contract
from taskpact_policies.life.runs import DoneSignal
from taskpact_policies.scope import Fence
from taskpact_policies.spec.digest import short
from taskpact_policies.spec.schema import Check


async def verifier(
    bench: Bench,
    contract: Contract,
    head: str,
    base: str,
    *,
    done: DoneSignal | None = None,
    passed_on_base: Collection[str] = (),
) -> Verdict:
    """`base` is where the head left its base branch."""
    changes = await bench.mirror.changes(base, head)
    rules = [
        Verdict(status="passed", sentence=f"The contract is `{short(contract.hash)}`."),
        Fence.of(contract.tasks, bench.policy).judge(changes),
        *(_note(f"Not machine-checked: {' '.join(move.split())}") for move in contract.moves),
    ]
    try:
        checks = await bench.check_commit(head, contract.acceptance, base)
    except SetupFailed as failure:
        return await _setup_verdict(bench, failure, base)
    claimed = done is not None and done.head == head
    checks = [_in_context(verdict, claimed, passed_on_base) for verdict in checks]
    return summed_up(checks, f"on `{head[:7]}`", rules)


async def integration(bench: Bench, contract: Contract, head: str, base_tip: str) -> Verdict:
    try:
        merged = await bench.mirror.merge(head, base_tip, "Merge for the integration gate")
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
    checks = list(dict.fromkeys([*own, *bench.policy.integration]))
    try:
        verdicts = await bench.check_commit(merged, checks, base_tip)
    except SetupFailed as failure:
        return await _setup_verdict(bench, failure, base_tip)
    verdict = summed_up(verdicts, f"on `{head[:7]}` merged with `{base_tip[:7]}`")
    failed = [check for check, result in zip(checks, verdicts, strict=True) if not result.passed]
    # Only where the task's own commands all pass can the base alone be at fault.
    if failed and not set(failed) & set(own) and await _all_fail(bench, failed, base_tip):
        sentence = (
            f"The policy's checks fail on the base `{base_tip[:7]}` too. Mend the base first."
        )
        return verdict.but(status="error", sentence=sentence)
    return verdict


async def _all_fail(bench: Bench, checks: Sequence[Check], commit: str) -> bool:
    """The policy's commands run in order, since one may build what the next needs."""
    try:
        verdicts = await bench.check_commit(commit, bench.policy.integration, commit)
    except SetupFailed:
        return False
    on_base = dict(zip(bench.policy.integration, verdicts, strict=True))
    return not any(on_base[check].passed for check in checks)


async def _setup_verdict(bench: Bench, failure: SetupFailed, base: str) -> Verdict:
    children = (failure.verdict,)
    try:
        await bench.check_commit(base, [], base)
    except SetupFailed:
        sentence = "Could not run: the policy's `setup` fails on the base too."
        return Verdict(status="error", sentence=sentence, children=children)
    sentence = "The policy's `setup` works on the base, but not with this change."
    return Verdict(status="failed", sentence=sentence, children=children)


def _in_context(verdict: Verdict, claimed: bool, passed_on_base: Collection[str]) -> Verdict:
    if claimed and not verdict.passed:
        note = "This disagrees with the done signal: it passed in the agent's worktree."
    elif verdict.passed and verdict.command in passed_on_base:
        note = "It already passed on the base."
    else:
        return verdict
    return verdict.but(children=(*verdict.children, _note(note)))


def _note(sentence: str) -> Verdict:
    return Verdict(status="note", sentence=sentence)
