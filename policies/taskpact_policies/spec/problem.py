"""Something to mend in a spec or a policy."""

from collections.abc import Iterable

from taskpact_policies.value import Value

MAX_PROBLEMS = 500


class Problem(Value):
    """`message` is plain text on one line, in which `backticks` quote code. `example` is YAML.

    With a `quote` of the line, the example takes that line's place, or goes below it if it `adds`.
    """

    line: int
    field: str
    message: str
    example: str | None = None
    quote: str | None = None
    adds: bool = False


def in_order(problems: Iterable[Problem]) -> tuple[Problem, ...]:
    """Top to bottom, without repeats, and no more than anyone would read."""
    found = sorted(dict.fromkeys(problems), key=lambda problem: problem.line)
    if len(found) > MAX_PROBLEMS:
        message = f"Only the first {MAX_PROBLEMS} problems are listed; more start here."
        found[MAX_PROBLEMS:] = [found[MAX_PROBLEMS].but(message=message, example=None, quote=None)]
    return tuple(found)
