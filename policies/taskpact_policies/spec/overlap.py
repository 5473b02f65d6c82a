"""Finding, among many scopes, those that may share a path with another."""

from collections import defaultdict
from itertools import takewhile

from taskpact_policies import globs
from taskpact_policies.spec.schema import Scope


class ScopeIndex:
    """Only scopes whose fixed directories lie above or below each other need comparing."""

    def __init__(self) -> None:
        self._scopes: list[tuple[str, Scope]] = []
        self._at: dict[globs.Parts, set[int]] = defaultdict(set)
        self._below: dict[globs.Parts, set[int]] = defaultdict(set)

    def add(self, name: str, scope: Scope) -> None:
        roots, above = _directories(scope)
        for root in roots:
            self._at[root].add(len(self._scopes))
        for root in above:
            self._below[root].add(len(self._scopes))
        self._scopes.append((name, scope))

    def near(self, scope: Scope) -> list[tuple[str, Scope]]:
        """The candidates, in the order in which they were added."""
        roots, above = _directories(scope)
        found = set().union(*(self._below[r] for r in roots), *(self._at[r] for r in above))
        return [self._scopes[number] for number in sorted(found)]


def _directories(scope: Scope) -> tuple[set[globs.Parts], set[globs.Parts]]:
    forms = [form for path in scope.allowed_paths for form in globs.expand(path)]
    roots = {tuple(takewhile(lambda part: not globs.is_wild(part), form)) for form in forms}
    return roots, {root[:length] for root in roots for length in range(len(root) + 1)}


def may_overlap(a: Scope, b: Scope) -> bool:
    """False only if no path can be inside both scopes."""
    forbidden = a.forbidden_paths + b.forbidden_paths
    left, right = (
        [form for p in paths if not globs.covering(p, forbidden) for form in globs.expand(p)]
        for paths in (a.allowed_paths, b.allowed_paths)
    )
    return any(globs.may_meet(x, y) for x in left for y in right)
