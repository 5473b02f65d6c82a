"""Whether the implementer's restatement of a task agrees with the task."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from taskpact_policies import globs
from taskpact_policies.evidence import Verdict
from taskpact_policies.expectation import visible
from taskpact_policies.phrases import code, codes, count
from taskpact_policies.scope import AllowedPaths
from taskpact_policies.spec.schema import TaskSpec
from taskpact_policies.value import Value

_FILE_NAME = re.compile(r"\.[a-z][a-z0-9]{0,3}$")


class Echo(Value):
    will_change: tuple[str, ...] = ()
    will_not_change: tuple[str, ...] = ()
    done_when: tuple[str, ...] = ()
    must_not: tuple[str, ...] = ()
    open_questions: tuple[str, ...] = ()


def check_echo(echo: Echo, task: TaskSpec, allowed: AllowedPaths) -> Verdict:
    checks = [check.cmd for check in visible(task.acceptance)]
    prose = [(c.cmd, c.expect) for c in visible(task.acceptance) if isinstance(c.expect, str)]
    copies = [*checks, *(text for _, text in prose), *map(" ".join, prose)]
    moves = task.forbidden_moves
    faults = [
        *_strays(echo, task, allowed),
        *_unmentioned(echo, task),
        *_too_few("done_when", echo.done_when, "acceptance check", checks, copies),
        *_too_few("must_not", echo.must_not, "forbidden move", moves, moves),
    ]
    if not faults:
        return Verdict(status="passed", sentence="The echo agrees with the contract.")
    return Verdict(
        status="failed",
        sentence=f"The echo differs from the contract in {count(len(faults), 'place')}.",
        children=tuple(Verdict(status="failed", sentence=fault) for fault in faults),
    )


def _strays(echo: Echo, task: TaskSpec, allowed: AllowedPaths) -> Iterator[str]:
    hint = f"The allowed paths are {codes(task.scope.allowed_paths)}."
    if not any(entry.strip() for entry in echo.will_change):
        yield f"`will_change` is empty. List each path that you expect to change. {hint}"
    for entry in filter(str.strip, echo.will_change):
        paths = _subjects(_words(entry, task), allowed)
        if not paths:
            yield f"In `will_change`, {code(entry)} names no path. Start it with one. {hint}"
        for path in paths:
            if reason := allowed.refusal(path, glob=True):
                yield (
                    f"In `will_change`, {code(path)} {reason}. Remove it, or put it in "
                    f"`open_questions` if the task cannot be done without it. {hint}"
                )


def _unmentioned(echo: Echo, task: TaskSpec) -> Iterator[str]:
    words = [word for entry in echo.will_not_change for word in _words(entry, task)]
    # A bullet does not mean everything, and `legacy/*` means all of `legacy`.
    named = [word.removesuffix("/*") for word in words if word.strip("*")]
    for pattern in task.scope.forbidden_paths:
        if pattern not in words and not globs.covering(pattern, named):
            yield f"`will_not_change` leaves out {code(pattern)}. Add it, exactly as written here."


def _too_few(
    field: str, entries: Sequence[str], noun: str, items: Sequence[str], copies: Sequence[str]
) -> Iterator[str]:
    copied = {_wording(text) for text in copies}
    own = {_wording(entry) for entry in entries} - copied - {""}
    needed = len({_wording(item) for item in items})
    if len(own) < needed:
        repeated = [entry for entry in entries if _wording(entry) in copied]
        yield (
            f"`{field}` needs a separate entry, in your own words, for each {noun} "
            f"({codes(items)}): {needed} in all, and it has {len(own)}."
            + (f" Reword what only copies the spec: {codes(repeated)}." if repeated else "")
        )


def _wording(text: str) -> str:
    return " ".join(re.findall(r"\w[\w-]*", text.casefold()))


def _words(entry: str, task: TaskSpec) -> list[str]:
    """The entry's words, as paths. A quotation or one of the spec's own paths is one word."""
    paths = task.scope.allowed_paths + task.scope.forbidden_paths
    own = [rf"{re.escape(path.rstrip('/'))}\S*" for path in paths if " " in path]
    words = []
    for word in re.findall("|".join([*own, "`[^`]+`", '"[^"]+"', r"[^\s`—]+"]), entry[:2000]):
        listed = word.endswith(",")
        if word not in paths:
            word = re.sub(r"^\*\*([^*/][^*]*[^*/])\*\*\W*$|::.*|:\d[\d-]*", r"\1", word)
            word = word.lstrip("`'\"").rstrip("`'\".,:;!")
            word = word.removeprefix("(") if ")" not in word[:-1] else word
            word = word.removesuffix(")") if "(" not in word else word
        words += [globs.tidy(word)] if word else []
        words += ["and"] if listed else []
    return words


def _subjects(words: list[str], allowed: AllowedPaths) -> list[str]:
    """The first paths that an entry names. Later ones are remarks, such as what it leaves alone."""

    def likely(word: str) -> bool:
        return "/" in word or _FILE_NAME.search(word) is not None

    def certain(word: str) -> bool:
        inside = word != "*" and not allowed.refusal(word, glob=True)
        return inside or ("/" in word and bool(_FILE_NAME.search(word) or word[-1] in "/*"))

    starts = [at for at, word in enumerate(words) if certain(word)]
    starts = starts or [at for at, word in enumerate(words) if likely(word)]
    if not starts:
        return words if len(words) == 1 else []
    first = 0 if likely(words[0]) else starts[0]
    paths = [words[first]]
    for before, word in pairwise(words[first:]):
        if before == "and" and likely(word):
            paths.append(word)
        elif word != "and":
            break
    return paths
