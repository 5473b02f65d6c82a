import json

import pytest

from taskpact.demo.model import call, reply
from tests.support import shop
from tests.support.cli import taskpact
from tests.support.repos import commit_files, git

FIXED = {"shop/rounding.txt": "half-even\n"}
STRICT = shop.SPEC.replace("Do not rename the file.", "no-new-files")


@pytest.fixture
def repo(desk):
    git(desk / "repo", "checkout", "--detach")
    return desk / "repo"


def verify(*more, spec=shop.SPEC):
    return taskpact("verify", "-", "--repo", "repo", "--base", "main", *more, stdin=spec)


def test_a_good_commit_passes_and_the_checkout_stays_as_it_is(desk, repo, monkeypatch):
    commit_files(repo, FIXED | {"tests/test_a.py": ""})
    (repo / "shop/rounding.txt").write_text("mine")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(desk / "summary.md"))
    spec = shop.SPEC.replace("acceptance:", "acceptance:\n  - {cmd: ls, expect: works}")
    done = verify("--json", spec=spec)
    report = json.loads(done.stdout)
    assert (done.exit_code, report["passed"]) == (0, True)
    assert [c["name"] for c in report["checks"]] == ["taskpact/verifier", "taskpact/integration"]
    assert report["checks"][0]["summary"].count("already passed on the base") == 1
    assert "edits: `tests/test_a.py`" in (desk / "summary.md").read_text()
    assert "Uncommitted edits are not verified" in done.stderr
    assert (repo / "shop/rounding.txt").read_text() == "mine"
    assert not (desk / "data").exists()


def test_the_head_can_neither_set_the_policy_nor_command_the_ci(repo):
    files = {
        "shop/rounding.txt": "::error::x\n##[error]y\n",
        ".taskpact/policy.yml": "protected_paths: [x]",
    }
    commit_files(repo, files)
    done = verify(spec=STRICT)
    assert done.exit_code == 1
    assert "is protected by the policy" in done.stdout
    assert "`no-new-files` is broken" in done.stdout
    assert "| ::error::x" in done.stdout and "##[" not in done.output


def test_what_is_missing_exits_2_with_the_remedy(desk, repo):
    done = verify("--head", "nope")
    assert (done.exit_code, "--head nope: there is no such commit" in done.stderr) == (2, True)
    git(repo, "checkout", "-b", "work")
    commit_files(repo, FIXED)
    git(desk, "clone", "--depth=1", "--no-single-branch", repo.as_uri(), "shallow")
    done = taskpact("verify", "spec.yml", "--repo", "shallow", "--base", "origin/main")
    assert (done.exit_code, "fetch-depth: 0" in done.stderr) == (2, True)


def test_the_guard_sends_a_named_move_back(desk, model):
    stray, undo = (
        call("write", path="tests/new.txt", content="x"),
        call("bash", command="rm tests/new.txt"),
    )
    model.add(
        reply(shop.ECHO),
        reply(shop.FIX, stray, shop.FINISH),
        reply(undo, shop.FINISH),
        shop.APPROVE,
    )
    done = taskpact("run", "-", "--repo", "repo", "--approve", "T-42", stdin=STRICT)
    assert done.exit_code == 0
    assert "`tests/new.txt` is a new file" in model.requests[2].last
    assert "(checked on the diff)" in done.stderr
