"""With no webhook at all."""

import pytest

from tests.support import shop
from tests.support.bot import wait_for

pytestmark = pytest.mark.slow


def test_old_issues_are_left_alone_and_a_new_one_is_served(world):
    world.hub.advance(-3600)
    for _ in range(5000):
        old = world.repo.open_issue("maya", "Old", shop.body())
    world.repo.comment(old, "maya", shop.approval())
    world.hub.advance(3600)
    world.settings["poll_seconds"] = 0.2
    world.hub.drop_webhooks = True
    world.start()
    wait_for(lambda: len([r for r in world.hub.requests if r.path.endswith("/issues")]) >= 3)
    assert world.hub.writes == []

    world.model.add(*shop.ONE_SESSION)
    issue = world.repo.open_issue("carl", "Rounding", shop.body())
    wait_for(lambda: world.repo.labels(issue) == {"pending_human"})
    world.repo.comment(issue, "maya", shop.approval())
    wait_for(lambda: world.repo.labels(issue) == {"task_verified"})

    world.repo.comment(old, "carl", "Is this still wanted?")
    wait_for(lambda: world.repo.labels(old) == {"pending_human"})
    assert world.runs().count("session") == 1
