"""The deterministic gates. Each takes a bench and a contract, and returns a verdict."""

from collections.abc import Collection, Sequence

from taskpact.runner.bench import Bench, SetupFailed, summed_up
from taskpact.workspace.errors import Conflict
from taskpact_policies.evidence import FileChange, Verdict
from taskpact_policies.life.contract import Contract
from taskpact_policies.life.runs import DoneSignal
from taskpact_policies.moves import judge_moves, to_read
from taskpact_policies.phrases import codes
from taskpact_policies.scope import Fence, is_test_path
from taskpact_policies.spec.digest import short
from taskpact_policies.spec.schema import Check


async def verifier(
    bench: Bench,
    contract: Contract,
    head: str,
    base: str,
    *,
    done: DoneSignal | None = None,
    passed_on_base: Collection[str] | None = (),
) -> Verdict:
    """`base` is where the head left its base branch.

    With `passed_on_base=None`, commands that pass are tried on the base too, to mark them.
    """
    rules = await _rules(bench, contract, head, base)
    try:
        checks = await bench.check_commit(head, contract.acceptance, base)
    except SetupFailed as failure:
        return await _setup_verdict(bench, failure, base)
    if passed_on_base is None:
        worth_it = any(verdict.passed for verdict in checks)
        passed_on_base = await _passing(bench, contract.acceptance, base) if worth_it else ()
    claimed = done is not None and done.head == head
    checks = [_in_context(verdict, claimed, passed_on_base) for verdict in checks]
    return summed_up(checks, f"on `{head[:7]}`", rules)


async def feature_verifier(bench: Bench, contract: Contract, head: str, base: str) -> Verdict:
    """Each task's commands ran on its own PR, and all of them run in the integration gate."""
    verdict = summed_up([], "", await _rules(bench, contract, head, base))
    inside = f"`{head[:7]}` stays inside the scopes of its approved tasks."
    return verdict.but(sentence=inside) if verdict.passed else verdict


async def _rules(bench: Bench, contract: Contract, head: str, base: str) -> list[Verdict]:
    changes = await bench.mirror.changes(base, head)
    return [
        Verdict(status="passed", sentence=f"The contract is `{short(contract.hash)}`."),
        Fence.of(contract.tasks, bench.policy).judge(changes),
        *await moves(bench, contract, changes, base, head),
        *_edited_tests(changes),
    ]


async def moves(
    bench: Bench, contract: Contract, changes: Sequence[FileChange], base: str, head: str
) -> list[Verdict]:
    contents = {
        change.path: (
            b"" if change.kind == "added" else await bench.mirror.read(base, change.path),
            b"" if change.kind == "deleted" else await bench.mirror.read(head, change.path),
        )
        for change in to_read(contract.tasks, changes)
    }
    return judge_moves(contract.tasks, changes, contents)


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


def _edited_tests(changes: Sequence[FileChange]) -> list[Verdict]:
    tests = [change.path for change in changes if is_test_path(change.path)]
    return [_note(f"Tests that this change edits: {codes(tests)}.")] if tests else []


async def _passing(bench: Bench, checks: Sequence[Check], commit: str) -> set[str]:
    """All of them run, since one may build what the next needs."""
    try:
        verdicts = await bench.check_commit(commit, checks, commit)
    except SetupFailed:
        return set()
    failing = {verdict.command for verdict in verdicts if not verdict.passed}
    return {v.command for v in verdicts if v.command and v.command not in failing}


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
