import pytest

from taskpact_policies.echo import Echo, check_echo
from taskpact_policies.policy import Policy
from taskpact_policies.scope import AllowedPaths
from tests.rules.samples import spec_with, task_of

TASK = task_of(
    spec_with(4, "  allowed_paths: [shop/**, tests/*.py, My Docs/a.md, (app)/a.ts, Makefile]")
)
GOOD = Echo(
    will_change=["shop/money.py"],
    will_not_change=["shop/legacy/**"],
    done_when=["The money tests pass.", "`python -m shop.total 2.665` prints 2.66"],
    must_not=["Alter how total() is called.", "No new files"],
)


def faults(**fields):
    verdict = check_echo(GOOD.but(**fields), TASK, AllowedPaths.of([TASK], Policy()))
    assert verdict.passed == (not verdict.children)
    return [child.sentence for child in verdict.children]


@pytest.mark.parametrize(
    "entry",
    [
        "`shop/money.py` - round half to even",
        "./shop/money.py: use decimal.Decimal, unlike shop/legacy/money.py",
        "Use decimal.quantize and/or round() in shop/money.py.",
        "total() (shop/money.py:12)",
        "**shop/money.py**: rounding",
        "tests/test_money.py::test_half — a new case",
        "shop/money.py, tests/test_money.py and Makefile",
        "shop/**",
        "tests/*.py",
        "My Docs/a.md (a paragraph)",
        "(app)/a.ts",
    ],
)
def test_sensible_ways_to_name_a_change_pass(entry):
    assert faults(will_change=[entry]) == []


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("setup.py - bump", "`setup.py` is outside the allowed paths. Remove it"),
        ("setup.py - list shop/money.py", "`setup.py` is outside"),
        ("shop/money.py, setup.py", "`setup.py` is outside"),
        ("Edit shop/money.py and shop/legacy/a.py", "`shop/legacy/a.py` is forbidden by"),
        ("tests/**", "`tests/**` is outside"),
        ("**", "`**` is outside"),
        ("the rounding logic", "names no path"),
        (" ", "`will_change` is empty"),
    ],
)
def test_a_change_outside_the_scope_fails(entry, words):
    (fault,) = faults(will_change=[entry])
    assert words in fault


@pytest.mark.parametrize(
    "entry", ["shop/legacy", "Anything under `shop/legacy/`.", "shop/legacy/* (old)"]
)
def test_sensible_ways_to_cover_a_forbidden_path_pass(entry):
    assert faults(will_not_change=[entry]) == []


@pytest.mark.parametrize("entry", ["shop/legacy/a.py", "* the legacy code"])
def test_a_forbidden_path_must_be_covered_whole(entry):
    assert faults(will_not_change=[entry]) == [
        "`will_not_change` leaves out `shop/legacy/**`. Add it, exactly as written here."
    ]


def test_copies_and_repeats_are_not_its_own_words():
    assert faults(
        done_when=["It works.", "it works"],
        must_not=["do not change the signature of `total()`", "Add a file."],
    ) == [
        "`done_when` needs a separate entry, in your own words, for each acceptance check (`python -m unittest tests.test_money` and `python -m shop.total 2.665`): 2 in all, and it has 1.",
        "`must_not` needs a separate entry, in your own words, for each forbidden move (`Do not change the signature of total().` and `no-new-files`): 2 in all, and it has 1. Reword what only copies the spec: `do not change the signature of 'total()'`.",
    ]
