"""None lost and none bent: the earlier tests that no longer hold."""

from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple

from taskpact_policies.proof.excerpts import TestEdits
from taskpact_policies.proof.junit import FAILING, Ran, name_of, place_of
from taskpact_policies.proof.trial import Trial, Tried, tests_of
from taskpact_policies.scope import matches


class Trees(NamedTuple):
    """The same checks, in the same order, on each."""

    base: Trial
    head: Trial
    old_tests: Trial  # on the new code
    new_tests: Trial  # on the old code


class Finding(NamedTuple):
    rule: Literal["lost", "bent", "unread", "unshown"]
    subject: str  # a test's id, or a command whose tests were not followed
    what: str  # a clause
    is_test: bool = True


def findings(trees: Trees, edits: TestEdits) -> list[Finding]:
    found: list[Finding] = []
    followed: list[tuple[Tried, Tried]] = []
    for base, head, old, new in zip(*trees, strict=True):
        command = head.verdict.command or ""
        if fault := head.fault or base.fault or old.fault:
            where = "the head" if head.fault else "the base" if base.fault else "the old tests"
            what = f"gave a report on {where} that {fault}"
            found.append(Finding("unread", command, what, False))
        elif head.tests is None and (base.tests or old.tests):
            what = "reported its tests on the base, and no longer does"
            found.append(Finding("lost", command, what, False))
        elif head.tests is not None and (base.tests or old.tests):
            # The base may hang, or lack a file that the command names.
            followed.append((base if base.tests else old, old))
        elif head.tests is not None and not base.verdict.passed:
            what = "was changed, and this command cannot run its old form"
            found += [Finding("bent", test, what) for test in head.tests if edits.rewrote(test)]
        elif what := _by_exit_code(base, head, old, new, edits):
            found.append(Finding("bent", command, what, False))
        found += _covered_up(base, head)
    if followed:
        bases, olds = zip(*followed, strict=True)
        found += _per_test(tests_of(bases), tests_of(trees.head), tests_of(olds))
    return list({finding.subject: finding for finding in found}.values())


def _by_exit_code(base: Tried, head: Tried, old: Tried, new: Tried, edits: TestEdits) -> str:
    if old.verdict.passed or not head.verdict.passed:
        return ""
    if base.verdict.passed:
        return "fails with the tests as they were"
    if edits.changes_earlier_files and new.verdict.passed:
        return "passes only because the tests were changed, even on the old code"
    if edits.changes_earlier_files and not edits.is_named_in(head.verdict.command or ""):
        return "still fails with the tests as they were"
    return ""


def _covered_up(base: Tried, head: Tried) -> Iterator[Finding]:
    """A suite may run failing tests of its own on purpose, but then it did so on the base."""
    known = (base.tests or {}) if base.verdict.passed else {}
    if head.verdict.passed and head.exit_code == 0:
        for test, ran in (head.tests or {}).items():
            if ran in (*FAILING, "unloadable") and known.get(test) != ran:
                yield Finding("bent", test, "fails, and yet its command exits with 0")


def is_declared(test: str, patterns: tuple[str, ...]) -> bool:
    """By its file, its id or its name, each also as a glob. An id takes in its cases."""
    forms = {test, test.partition("[")[0], name_of(test), name_of(test.partition("[")[0])}
    return matches(place_of(test), patterns) or any(
        test.startswith(f"{pattern}::")
        or pattern in forms
        or any(fnmatchcase(f, pattern) for f in forms)
        for pattern in patterns
    )


def _per_test(base: dict[str, Ran], head: dict[str, Ran], old: dict[str, Ran]) -> Iterator[Finding]:
    running = {test for test, ran in head.items() if ran not in ("skipped", "unloadable")}
    # A file that could not load on the base has its tests run with the new code.
    earlier = {test: ran for test, ran in base.items() if ran != "skipped"}
    earlier |= {
        t: ran
        for t, ran in old.items()
        if t not in base and base.get(place_of(t)) == "unloadable" and ran != "skipped"
    }
    arrivals = Counter(_bare(test) for test in running - earlier.keys())
    for test, before in earlier.items():
        then = old.get(test)
        if before == "unloadable":
            if then == "unloadable" and head.get(test) != "unloadable":
                yield Finding("bent", test, "was changed, and its old form still does not load")
        elif head.get(test) == "skipped" or (
            test not in head and head.get(place_of(test)) == "skipped"
        ):
            yield Finding("lost", test, "is now skipped, or expected to fail")
        elif test not in running and not arrivals[_bare(test)]:
            yield Finding("lost", test, "no longer runs")
        else:
            arrivals[_bare(test)] -= test not in running  # it has moved
            if what := _bent(before, head.get(test, "passed"), then, old.get(place_of(test))):
                yield Finding("bent", test, what)


def _bent(before: Ran, now: Ran, then: Ran | None, its_file: Ran | None) -> str | None:
    if then == "passed" or (before != "passed" and now != "passed"):
        return None
    if then in FAILING and now != "passed":
        return "passed on the base, and now fails"
    if then in FAILING:
        fails = "fails" if before == "passed" else "still fails"
        return f"passes only with the changed tests: its old form {fails}"
    if its_file == "unloadable":
        return "is in a file whose old form no longer loads"
    return "does not run in its old form on the new code; `test_paths` may need to be narrower"


def _bare(test: str) -> str:
    """Without its file and class, which a move changes."""
    name, bracket, case = test.partition("[")
    return name_of(name) + bracket + case
