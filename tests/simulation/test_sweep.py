"""The whole story, interrupted at each point in turn, always ends the same way."""

import os
import subprocess
from functools import cache
from pathlib import Path

import pytest

from taskpact.forges.protocol import Unavailable
from taskpact.workspace import WorkspaceError
from tests.simulation.people import Issue
from tests.simulation.specs import SPECS
from tests.simulation.story import see_through
from tests.simulation.world import Crash, Fate, World
from tests.support.world import steady

SHARES = 17  # a prime, so that no share keeps step with a pattern in the points
SWEEP = os.environ.get("SWEEP")  # `all`, or one share's number


@pytest.fixture(params=range(SHARES) if SWEEP == "all" else [SWEEP or "by-commit"])
def share(request):
    """Each commit tries another share, and the same one whenever it is tested."""
    if request.param != "by-commit":
        return int(request.param)
    here = Path(__file__).parent
    head = subprocess.run(["git", "rev-parse", "--verify", "HEAD"], cwd=here, capture_output=True)
    return int(head.stdout or b"0", 16) % SHARES


class Interruption(Fate):
    def __init__(self, at=None, error=None):
        self.at, self.error, self.points = at, error, []

    def point(self, when, what):
        if what != "read":
            self.points.append((when, what))
            if len(self.points) - 1 == self.at:
                raise self.error


def ending(spec, fate):
    with World() as world:
        issue = Issue(world, spec)
        world.poll()
        world.fate = fate
        see_through(world, [issue])
        forge, history = world.forge, world.history
        landed = [history.commits[sha] for sha in history.ancestors(history.tip("main"))]
        return {
            "threads": [
                (t.open, t.labels, t.pull and t.pull.merged) for t in forge.threads.values()
            ],
            "comments": [[steady(c.body) for c in said] for said in forge.said.values()],
            "checks": sorted((name, state) for (_, name), state in forge.checks.items()),
            "landed": sorted(commit.message for commit in landed),
            "refs": list(history.refs),
            "commands": issue.pact.commands,
        }


@cache
def undisturbed(name):
    fate = Interruption()
    return ending(SPECS[name], fate), fate.points


def test_the_story_has_a_checkpoint_gates_a_merge_and_every_kind_of_write():
    end, points = undisturbed("task")
    assert end["threads"] == [(False, set(), None), (False, set(), True)]
    assert end["landed"] == ["Begin", "Checkpoint", "Finish", "Merge"]
    assert [state for _, state in end["checks"]] == ["success"] * 4
    assert [len(comments) for comments in end["comments"]] == [3, 1]
    assert (end["refs"], end["commands"]) == (["refs/heads/main"], 2)
    assert {what for _, what in points} == {
        *("commit", "push", "run_push", "add_comment", "edit_comment", "relabel", "report"),
        *("open_pull", "edit_pull", "set_draft", "merge", "close_issue"),
    }


def test_the_graph_lands_three_tasks_in_a_feature_and_that_in_main():
    end, _ = undisturbed("graph")
    assert end["threads"] == [(False, set(), None), *[(False, set(), True)] * 4]
    assert end["landed"] == ["Begin", *["Checkpoint"] * 3, *["Finish"] * 3, *["Merge"] * 4]
    assert [state for _, state in end["checks"]] == ["success"] * 10
    assert (end["refs"], end["commands"]) == (["refs/heads/main"], 2)


@pytest.mark.slow
@pytest.mark.parametrize("name", SPECS)
def test_a_crash_at_any_point_changes_nothing(name, share):
    # A crash before a write leaves what a crash after the last one does, so one story tries both.
    points = enumerate(undisturbed(name)[1])
    places = [at for at, (when, _) in points if when == "after" or name == "task"]
    for at in places[share::SHARES]:
        _interrupt(name, at, Crash())


@pytest.mark.slow
@pytest.mark.parametrize("name", SPECS)
def test_a_lost_reply_to_any_write_changes_nothing(name, share):
    points = enumerate(undisturbed(name)[1])
    replies = [(at, what) for at, (when, what) in points if when == "after"]
    for at, what in [r for r in replies if r[1] not in ("commit", "run_push")][share::SHARES]:
        _interrupt(name, at, (WorkspaceError if what == "push" else Unavailable)("No reply."))


def _interrupt(name, at, error):
    (end, points), fate = undisturbed(name), Interruption(at, error)
    assert ending(SPECS[name], fate) == end, f"interrupted at {at}: {points[at]}"
    assert fate.points[: at + 1] == points[: at + 1]
