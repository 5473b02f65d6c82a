"""Path globs, compared one component at a time so that no pattern can backtrack far."""

import re
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from unicodedata import normalize

import bracex

Parts = tuple[str, ...]

MAX_ALTERNATIVES = 64
_WILDCARD = re.compile(r"[*?\[\]]")


def tidy(pattern: str) -> str:
    """One spelling for `./src`, `/src` and `.\\src`. Brackets need no escape."""
    pattern = re.sub(r"\\(\[[^\\/\]]*)\\\]", r"\1]", pattern).replace("\\", "/")
    path = "/".join(split(pattern))
    return path + "/" if path and pattern.endswith("/") else path or "**"


def split(path: str) -> Parts:
    path = normalize("NFC", path)  # An accent is one character or two, depending on the system.
    return tuple(part for part in path.split("/") if part not in ("", "."))


def is_wild(part: str) -> bool:
    return _WILDCARD.search(part) is not None


@lru_cache(maxsize=8192)
def expand(pattern: str) -> tuple[Parts, ...]:
    """The components of each alternative of `{a,b}`. Empty if there are too many."""
    if pattern.count("{") > 16 or re.search(r"\{-?\d+\.\.", pattern):  # A range has no bound.
        return ()
    try:
        forms = bracex.expand(pattern, limit=MAX_ALTERNATIVES) if "{" in pattern else [pattern]
    except bracex.ExpansionLimitException:
        return ()
    return tuple(_components(form) for form in forms if form)


def matching(path: str, patterns: Iterable[str]) -> str | None:
    """The first pattern that matches the path or a directory above it."""
    parts = split(path)
    for pattern in patterns:
        literal = split(pattern) if "{" in pattern else ()
        if literal and parts[: len(literal)] == literal:
            return pattern
        if any(_leads(glob, parts, _fits) for glob in expand(pattern)):
            return pattern
    return None


def covering(inner: str, patterns: Iterable[str]) -> str | None:
    """The first pattern that certainly matches all that the glob `inner` matches."""
    forms = [(*form[:-1], "*") if form[-1] == "**" else form for form in expand(inner)]
    for pattern in patterns:
        if forms and all(any(_leads(g, form, _holds) for g in expand(pattern)) for form in forms):
            return pattern
    return None


def may_meet(a: Parts, b: Parts) -> bool:
    """False only if no path can match both."""
    for left, right in zip(a, b, strict=False):
        if "**" in (left, right):
            return True
        if not _may_share(left, right):
            return False
    return True


def _components(form: str) -> Parts:
    parts = split(form) or ("**",)
    directory = parts[:-1] if parts[-1] == "**" else parts if form.endswith("/") else None
    if not directory:
        return parts
    # `*/**` asks for something below the top, while `legacy/**` takes in `legacy` itself.
    return (*directory, "*") if "*" in directory[-1] else directory


def _leads(glob: Parts, path: Parts, fits: Callable[[str, str], bool]) -> bool:
    """Whether the glob matches the first components of the path."""
    reached = [0]
    for part in glob:
        if part == "**":
            reached = list(range(reached[0], len(path) + 1))
        else:
            reached = [at + 1 for at in reached if at < len(path) and fits(part, path[at])]
        if not reached:
            return False
    return True


def _fits(part: str, name: str) -> bool:
    return part == name or (is_wild(part) and fnmatchcase(name, part.replace("[^", "[!")))


def _holds(outer: str, inner: str) -> bool:
    if not is_wild(inner):
        return _fits(outer, inner)
    # Only a star can stand in for another glob's wildcard, and not for many directories.
    stars_only = not is_wild(outer.replace("*", "")) and ("[" not in inner or outer == "*")
    return inner != "**" and (outer == inner or (stars_only and _fits(outer, inner)))


def _may_share(a: str, b: str) -> bool:
    if not (is_wild(a) and is_wild(b)):
        return _fits(a, b) or _fits(b, a)
    (head_a, *_, tail_a), (head_b, *_, tail_b) = _WILDCARD.split(a), _WILDCARD.split(b)
    heads = head_a.startswith(head_b) or head_b.startswith(head_a)
    return heads and (tail_a.endswith(tail_b) or tail_b.endswith(tail_a))
