"""Specs that the tests of the readers start from."""

from taskpact_policies.spec.reader import read_yaml

SPEC = """\
task_id: T-42
goal: Invoice totals round half-cents to the even cent.
scope:
  allowed_paths: [shop/money.py, tests/test_money.py]
  forbidden_paths: ["shop/legacy/**"]  # at least one, always
context:
  - shop/money.py already has to_cents(); use it.
acceptance:
  - cmd: python -m unittest tests.test_money
    expect: all tests pass
  - cmd: python -m shop.total 2.665
    expect: {exit: 0, contains: ["2.66"]}
forbidden_moves:
  - Do not change the signature of total().
  - no-new-files
done_signal: Say what changed and why.
budget: {max_turns: 40, max_minutes: 25}
"""


def spec_with(line, text):
    """SPEC with that line, counted from 1, replaced. Line 18 is a new one."""
    lines = SPEC.splitlines()
    lines[line - 1 : line] = [text]
    return "\n".join(lines) + "\n"


def task_of(text):
    reading = read_yaml(text)
    assert reading.errors == ()
    return reading.spec.tasks[0]


def graph_task(number, **fields):
    fields = {
        "task_id": f"GC-{number}",
        "goal": f"Part {number} works.",
        "scope": f"{{allowed_paths: [src/part{number}], forbidden_paths: [legacy]}}",
        "acceptance": "[{cmd: make test, expect: passes}]",
        "forbidden_moves": "[no-new-files]",
        "done_signal": "Say what changed.",
        "budget": "{max_turns: 9, max_minutes: 9}",
        "outcome": "It shows.",
        "owns": f"[R{number}]",
        "boundary": "One module.",
        "shippable": "true",
        "rollbackable": "true",
    } | fields
    return "  - " + "    ".join(f"{key}: {value}\n" for key, value in fields.items() if value)


def graph(*tasks):
    requirements = ", ".join(f"R{number + 1}: It holds." for number in range(len(tasks)))
    return f"feature: Gift cards\nrequirements: {{{requirements}}}\ntasks:\n{''.join(tasks)}"
