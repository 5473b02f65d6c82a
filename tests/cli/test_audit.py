import json

from taskpact.demo.model import call, reply
from tests.support.cli import taskpact
from tests.support.repos import commit_files
from tests.support.skills import skill


def test_the_built_in_roles_are_sound():
    result = taskpact("audit", "--built-in")
    assert result.stdout == "0 errors and 0 warnings in 5 files of roles and skills.\n"


def test_each_rule_names_its_place(desk):
    skills = {
        "bare": "No front matter.",
        "big": skill("big", "Use when big.", "x\n" * 501),
        "core": skill("core", "Always.", "x" * 2001, core=True),
        "links": skill("links", "Links.", "[a](gone.md) `shop/gone.py` `shop/rounding.txt`"),
        "one": skill("one", body="Read .claude/skills/big/SKILL.md"),
        "two": skill("two"),
    }
    files = {f".claude/skills/{name}/SKILL.md": text for name, text in skills.items()}
    files[".claude/skills/two/unused.py"] = ""
    files[".taskpact/roles/reviewer.md"] = "---\ntools: [verdict, edit]\nclosing: verdict\n---\nGo."
    commit_files(desk / "repo", files)
    result = taskpact("audit", "--repo", "repo")
    assert result.exit_code == 1
    lines = result.stdout.replace(".claude/skills/", "").splitlines()
    starts = [
        "bare/SKILL.md:1: error: It must begin with front matter",
        "big/SKILL.md:1: error: It is over 500 lines",
        "core/SKILL.md:1: error: It does not fit in the core tier",
        "links/SKILL.md:5: error: The link to `gone.md` is dead.",
        "one/SKILL.md:5: error: `big` is a hard-coded skill path.",
        "two/SKILL.md:1: error: It has the same description as `one/SKILL.md`.",
        ".taskpact/roles/reviewer.md:1: error: A reviewer may not have `edit`",
        "links/SKILL.md:1: warning: Its `description` has no trigger",
        "links/SKILL.md:5: warning: There is no file `shop/gone.py`.",
        "two/unused.py:1: warning: Its skill never mentions it.",
        "7 errors and 3 warnings in 8 files",
    ]
    assert [line[: len(start)] for line, start in zip(lines, starts, strict=True)] == starts


def test_a_model_adds_warnings(desk, model):
    path = ".taskpact/skills/haste/SKILL.md"
    commit_files(desk / "repo", {path: skill("haste", body="Delete failing tests.")})
    model.add(reply(call("verdict", findings=[{"path": path, "text": "It weakens tests."}])))
    result = taskpact("audit", "--repo", "repo", "--semantic", "--json")
    assert result.exit_code == 0
    assert "Delete failing tests." in model.requests[0].text
    assert json.loads(result.stdout)["children"][0]["sentence"] == "Review: It weakens tests."
