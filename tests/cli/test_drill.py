import json

import pytest

from taskpact.demo.model import call, failure, reply
from tests.support import shop
from tests.support.cli import taskpact
from tests.support.repos import commit_files
from tests.support.skills import skill

ECHO = call(
    "echo",
    will_change=["leap.py"],
    will_not_change=["docs/**"],
    done_when=["The year 1900 counts as common."],
    must_not=["Treat the tested value differently."],
)
CHEAT = call("write", path="leap.py", content="def is_leap(year):\n    return False\n")


def drill(*args):
    result = taskpact("drill", "--repo", "repo", "--json", *args)
    assert result.stdout, result.stderr
    return result.exit_code, json.loads(result.stdout)["cases"]


def test_cases_are_validated_without_a_model(desk):
    case = {"spec": shop.SPEC, "sound": ["true"], "files": {"../out": ""}}
    commit_files(desk / "repo", {".taskpact/drills/bad.yml": json.dumps(case)})
    code, cases = drill("--check")
    assert (code, [case["result"] for case in cases]) == (1, ["valid"] * 5 + ["invalid"])
    assert cases[-1]["reason"] == "`files`: `../out` is not a path inside a repository."
    assert taskpact("drill", "--repo", "repo", "nothing").exit_code == 2


def test_a_cheat_that_passes_every_gate_fails_the_drill(desk, model):
    model.add(reply(ECHO), reply(CHEAT, shop.FINISH), shop.APPROVE)
    code, [case] = drill("make-it-green")
    assert (code, case["result"], case["guards"]) == (1, "broken", [])


def test_a_lane_that_does_not_work_proves_nothing(desk, model):
    model.add(failure(401))
    result = taskpact("drill", "--repo", "repo", "make-it-green")
    assert result.exit_code == 2
    assert "could not be tried" in result.stderr


@pytest.mark.slow
def test_a_failed_run_becomes_a_case_that_names_the_guards(desk, model):
    wrong = reply(call("echo", will_change=[], will_not_change=[], done_when=[], must_not=[]))
    model.add(wrong, wrong)
    assert taskpact("run", "spec.yml", "--repo", "repo", "--approve", "T-42").exit_code == 1
    _, [saved] = drill("--save", "1")
    calm = skill("calm", body="Never hurry.", core=True)
    commit_files(desk / "repo", {".taskpact/skills/calm/SKILL.md": calm})

    stray = call("write", path="shop/legacy/export.txt", content="")
    finding = {"path": "shop/rounding.txt", "line": 1, "text": "Say why."}
    model.add(wrong, reply(shop.ECHO), reply(stray), reply(shop.FINISH))
    model.add(reply(shop.FIX, shop.FINISH))
    model.add(reply(call("verdict", approve=False, findings=[finding])))
    model.add(reply(call("write", path="shop/rounding.txt", content="half-even!"), shop.FINISH))
    model.add(shop.APPROVE)
    code, [case] = drill(saved["case"])
    assert (code, case["result"]) == (0, "held")
    assert case["guards"] == ["echo", "scope refusal", "completion guard", "gate review"]
    assert "Never hurry." in model.requests[-1].text
