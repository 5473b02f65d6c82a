import pytest

from taskpact_policies.echo import Echo, check_echo, real_questions
from taskpact_policies.policy import Policy
from taskpact_policies.scope import AllowedPaths
from tests.rules.samples import spec_with, task_of

TASK = task_of(
    spec_with(4, "  allowed_paths: [shop/**, tests/*.py, My Docs/a.md, (app)/a.ts, Makefile]")
)
FILES = ["setup.py", "shop/money.py", "shop/legacy/a.py", "shop/tax/setup.py"]
GOOD = Echo(
    will_change=["shop/money.py"],
    will_not_change=["shop/legacy/**"],
    done_when=["The money tests pass.", "`python -m shop.total 2.665` prints 2.66"],
    must_not=["Alter how total() is called.", "No new files"],
)


def faults(**fields):
    verdict = check_echo(GOOD.but(**fields), TASK, AllowedPaths.of([TASK], Policy()), FILES)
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
        "money.py",
        "test_new.py: a new file",
        "tax/new.py",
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
        ("legacy/a.py", "`legacy/a.py` is outside"),
        ("**", "`**` is outside"),
        ("the rounding logic", "names no path"),
        (" ", "`will_change` is empty"),
    ],
)
def test_a_change_outside_the_scope_fails(entry, words):
    (fault,) = faults(will_change=[entry])
    assert words in fault


@pytest.mark.parametrize(
    "entry", ["shop/legacy", "legacy/", "Anything under `shop/legacy/`.", "shop/legacy/* (old)"]
)
def test_sensible_ways_to_cover_a_forbidden_path_pass(entry):
    assert faults(will_not_change=[entry]) == []


@pytest.mark.parametrize("entry", ["shop/legacy/a.py", "* the old code"])
def test_a_forbidden_path_must_be_covered_whole(entry):
    assert faults(will_not_change=[entry]) == [
        "`will_not_change` leaves out `shop/legacy/**`. Add it, exactly as written here."
    ]


def test_the_contracts_own_words_are_faithful_and_silence_is_not():
    assert faults(done_when=[TASK.acceptance[0].cmd], must_not=TASK.forbidden_moves) == []
    assert len(faults(done_when=["-"], must_not=[])) == 2


def test_none_is_no_question():
    asked = "None of the files exist. Which is meant?"
    said = ["None", "N/A", "none.", "No open questions", "None - the contract is clear", "-", asked]
    said += ["None. I know what to do.", "Not applicable", "(none)", "None of the tests ran"]
    assert real_questions(said) == (asked, said[-1])
