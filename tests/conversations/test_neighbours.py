"""Issues of one repository that wait for each other, and learn from each other."""

import threading

import pytest

from taskpact.demo.model import reply
from tests.support import shop
from tests.support.bot import wait_for
from tests.support.features import Crew, graph, note


def test_overlapping_tasks_of_two_issues_take_turns(world):
    world.policy("review: false")
    first, second, go = world.open(), world.open(), threading.Event()
    world.model.add(
        lambda request: go.wait() and reply(shop.ECHO),
        *shop.ONE_SESSION[1:3],
        *shop.ONE_SESSION[:3],
    )
    try:
        world.repo.comment(first, "maya", shop.approval())
        wait_for(lambda: world.model.requests)
        world.repo.comment(second, "maya", shop.approval())
        wait_for(lambda: "It waits for `T-42` of issue 1, whose paths" in world.headline(second))
        assert world.runs() == ["session"]
    finally:
        go.set()
    world.settle()
    assert world.repo.labels(first) == world.repo.labels(second) == {"task_verified"}


@pytest.mark.slow
def test_a_task_starts_from_the_work_of_the_issue_that_it_depends_on(world):
    world.policy("review: false")
    first = world.approved(*shop.ONE_SESSION[:3])
    world.model.otherwise = Crew()
    second = world.approved(spec=graph(note("A"), note("B", after=[f"#{first}"])))
    assert "It waits for `#1`." in world.status(second)

    world.say(first, "/pact merge")
    assert world.repo.labels(second) == {"task_verified"}
    [of_b] = [pull for pull in world.repo.pulls() if pull.branch.endswith("-B")]
    assert world.repo.read(of_b.head, "shop/rounding.txt") == "half-even\n"
