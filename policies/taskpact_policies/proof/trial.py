"""What some checks gave on one tree."""

from collections.abc import Sequence
from functools import reduce

from taskpact_policies.evidence import Verdict
from taskpact_policies.proof.junit import Ran, merged
from taskpact_policies.value import Value


class Tried(Value):
    """One check on one tree. `tests` is None where it gave no report."""

    verdict: Verdict
    exit_code: int = 0
    stopped: bool = False
    tests: dict[str, Ran] | None = None
    fault: str | None = None  # a clause about a report that could not be read
    missing: str | None = None  # a program that is not installed


Trial = Sequence[Tried]


def tests_of(trial: Trial) -> dict[str, Ran]:
    return reduce(merged, (tried.tests or {} for tried in trial), {})


def recovered(first: Trial, second: Trial) -> set[str]:
    """The tests, and the commands, that passed only in the second of two runs on one tree."""
    one, other = tests_of(first), tests_of(second)
    pairs = zip(first, second, strict=True)
    return {name for name, ran in other.items() if ran == "passed" != one.get(name)} | {
        b.verdict.command or "" for a, b in pairs if b.verdict.passed and not a.verdict.passed
    }


def vanished(first: Trial, second: Trial) -> set[str]:
    """The tests that ran only in the first. A run that reported none says nothing."""
    other = tests_of(second)
    return {name for name in tests_of(first) if other and other.get(name, "skipped") == "skipped"}
