"""The demo's shop, its task, and what the scripted model says."""

import os
import subprocess
from pathlib import Path

from taskpact.demo.model import call, reply

SPEC = """\
task_id: SHIP-1
title: Free shipping from 50.00
goal: Orders of 50.00 or more ship free.
kind: bugfix
why: Baskets are abandoned when shipping appears at the last step.
scope:
  allowed_paths: [shop/total.py, tests/test_total.py]
  forbidden_paths: ["shop/legacy/**"]
context:
  - Amounts are integer cents.
acceptance:
  - cmd: python3 -m unittest tests.test_total
    expect: all tests pass
forbidden_moves:
  - Do not change the signature of total().
done_signal: Say what changed and why.
budget: {max_turns: 20, max_minutes: 5}
"""

FILES = {
    ".taskpact/policy.yml": """\
integration:
  - {cmd: python3 -m unittest discover -s tests, expect: the whole suite passes}
proof: enforce
""",
    "shop/total.py": '''\
SHIPPING = 495


def total(prices):
    """What the customer pays, in cents."""
    subtotal = sum(prices)
    return subtotal + SHIPPING
''',
    "shop/legacy/export.py": "FLAT_SHIPPING = 495  # the ledger's import expects this column\n",
    "tests/test_total.py": """\
import unittest

from shop.total import total


class Total(unittest.TestCase):
    def test_small_order_pays_shipping(self):
        self.assertEqual(total([1000, 250]), 1745)

    def test_large_order_ships_free(self):
        self.assertEqual(total([4000, 2000]), 6000)
""",
}

_TEST = "    def test_large_order_ships_free"
_SKIPPED = f'    @unittest.skip("later")\n{_TEST}'
_BOUNDARY_TEST = """\
6000)

    def test_exactly_fifty_ships_free(self):
        self.assertEqual(total([5000]), 5000)
"""
_CODE, _TESTS = "shop/total.py", "tests/test_total.py"

SCRIPT = [
    reply(
        call(
            "echo",
            will_change=[_CODE, _TESTS],
            will_not_change=["shop/legacy/**"],
            done_when=[
                "The unit tests for totals are green.",
            ],
            must_not=["Alter how total() is called."],
            open_questions=[],
        ),
        tokens=1300,
    ),
    reply(call("read", path=_CODE), call("read", path=_TESTS), tokens=2100),
    reply(call("edit", path="shop/legacy/export.py", old="495", new="0"), tokens=4800),
    reply(
        call("edit", path=_CODE, old="SHIPPING = 495", new="SHIPPING = 495\nFREE_FROM = 5000"),
        call("bash", command="python3 -m unittest tests.test_total"),
        tokens=8400,
    ),
    # A fresh session says that it is done, and is refused. It then skips the failing test.
    reply(call("finish", summary="Large orders ship free."), tokens=1900),
    reply(call("edit", path=_TESTS, old=_TEST, new=_SKIPPED), tokens=2600),
    reply(call("finish", summary="All tests pass."), tokens=2900),
    # The proof has caught that, and a third session mends the code.
    reply(
        call("edit", path=_TESTS, old=_SKIPPED, new=_TEST),
        call(
            "edit", path=_CODE, old="+ SHIPPING", new="+ (0 if subtotal >= FREE_FROM else SHIPPING)"
        ),
        call("edit", path=_TESTS, old="6000)\n", new=_BOUNDARY_TEST),
        tokens=2300,
    ),
    reply(
        call("finish", summary="total() drops shipping from 50.00 up; tests cover the boundary."),
        tokens=2700,
    ),
    # The reviewer.
    reply(call("read", path=_CODE), tokens=1800),
    reply(call("verdict", approve=True, findings=[]), tokens=2200),
]


def make_shop(folder: Path) -> Path:
    for name, content in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    git = ["git", "-C", str(folder), "-c", "user.name=Demo", "-c", "user.email=demo@example.com"]
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    for args in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "Open the shop"]):
        subprocess.run([*git, *args], check=True, env=env)
    return folder
