"""The part of a change to the tests that a finding is about."""

import re
from collections.abc import Mapping
from difflib import unified_diff
from functools import cache
from itertools import takewhile
from pathlib import PurePosixPath
from typing import NamedTuple

from taskpact_policies.proof.junit import name_of, place_of

MAX_COMPARED_LINES = 20_000
NONE = ("", "")
_TEST_NAME = re.compile(r"(?i)\btest\w+|[\w-]+[._-](?:test|spec)\b|\w+(?-i:Test)s?\b")
# Each changed test-side file, before and after. It is empty where there is no such file.
Edits = Mapping[str, tuple[str, str]]


class Excerpt(NamedTuple):
    diff: str
    path: str | None = None
    line: int | None = None


class TestEdits:
    def __init__(self, files: Edits) -> None:
        self.files = files
        # One edit can break thousands of tests.
        self._whole = cache(lambda path: _diff(path, *files[path]))
        self._own = cache(self._of_name)

    def excerpt(self, test: str | None) -> Excerpt:
        """The test's own lines if they changed; or else its file's; or else all of the edits."""
        path = _file_of(test, self.files) if test else None
        if not test or not path:
            return Excerpt("\n".join(map(self._whole, self.files)))
        return self._own(path, _own_name(test))

    def rewrote(self, test: str) -> bool:
        """Whether the base had this test, and its own lines have changed."""
        path = _file_of(test, self.files)
        old, new = (
            _definition(text, _own_name(test))[0] for text in self.files.get(path or "", NONE)
        )
        return bool(old) and old != new

    def is_named_in(self, command: str) -> bool:
        """Whether a command names a test, or a file of tests, that only the new side has."""
        olds = "\n".join(f"{path}\n{old}" for path, (old, _) in self.files.items() if old)
        news = "\n".join(f"{path}\n{new}" for path, (_, new) in self.files.items())
        names = set(_TEST_NAME.findall(command)) - {"tests", "testing"}
        return any(name in news and name not in olds for name in names)

    @property
    def changes_earlier_files(self) -> bool:
        return any(old for old, _ in self.files.values())

    def _of_name(self, path: str, name: str) -> Excerpt:
        (old, _), (new, line) = (_definition(text, name) for text in self.files[path])
        own = _diff(path, old, new) if old else ""
        return Excerpt(own or self._whole(path), path if self.files[path][1] else None, line)


def _own_name(test: str) -> str:
    return re.sub(r" \(\d+\)$", "", name_of(test.partition("[")[0])).rpartition(" > ")[2]


def _file_of(test: str, edits: Edits) -> str | None:
    """A runner may name it from a subfolder, or by its class."""
    place = place_of(test)
    ends = (path for path in edits if f"/{path}".endswith(f"/{place}"))
    stems = (path for path in edits if PurePosixPath(path).stem in place.split("."))
    return place if place in edits else next(ends, None) or next(stems, None)


def _definition(text: str, name: str) -> tuple[str, int | None]:
    """The blocks that begin with a line that has the name, and the first one's line."""
    lines, named = text.split("\n"), re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    starts = [n for n, line in enumerate(lines) if named.search(line)][:20]
    blocks = "\n".join(line for start in starts for line in _block(lines, start))
    return blocks.strip("\n"), starts[0] + 1 if starts else None


def _block(lines: list[str], start: int) -> list[str]:
    """With its decorators, and all that is indented below it."""
    depth, first = _depth(lines[start]), start
    for at in range(start - 1, -1, -1):
        line = lines[at].strip()
        if line.startswith(("@", "#[")) and _depth(lines[at]) == depth:
            first = at
        elif not line or (_depth(lines[at]) <= depth and not line.startswith((")", "]"))):
            break
    below = takewhile(lambda line: not line.strip() or _depth(line) > depth, lines[start + 1 :])
    return [*lines[first : start + 1], *below]


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def _diff(path: str, old: str, new: str) -> str:
    before, after = (text.splitlines()[:MAX_COMPARED_LINES] for text in (old, new))
    lines = [
        "@@" if line.startswith("@@") else line
        for line in unified_diff(before, after, n=2, lineterm="")
    ][3:]
    return "\n".join([f"--- {path}", *lines]) if lines else ""
