"""What was measured, and what a rule made of it."""

from collections.abc import Iterator
from typing import Literal

from taskpact_policies.value import Value

# "error" means that the rule could not be tried; "note" is neither a pass nor a failure.
Status = Literal["passed", "failed", "error", "note"]


class Output(Value):
    """One command's result. `text` is stdout and stderr together."""

    exit_code: int
    text: str
    seconds: float
    stopped: Literal["timeout", "output_cap"] | None = None


class FileChange(Value):
    """One path of a diff. A rename is a deletion and an addition."""

    path: str
    kind: Literal["added", "modified", "deleted"]
    added: int = 0
    removed: int = 0
    gitlink: bool = False


class Verdict(Value):
    """`sentence` is plain text on one line, in which `backticks` quote code."""

    status: Status
    sentence: str
    children: tuple["Verdict", ...] = ()
    command: str | None = None
    log: str | None = None
    seconds: float | None = None
    path: str | None = None
    line: int | None = None

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    def walk(self) -> Iterator["Verdict"]:
        for child in self.children:
            yield child
            yield from child.walk()


class Usage(Value):
    """`prompt_tokens` includes `cached_tokens`."""

    requests: int = 0
    prompt_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: count + getattr(other, name) for name, count in self})
