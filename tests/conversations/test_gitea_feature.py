import threading

from taskpact.demo.model import call, reply
from tests.support import shop
from tests.support.bot import wait_for
from tests.support.features import DIAMOND, Crew, task_of
from tests.support.gitea import ONE_GITEA

pytestmark = ONE_GITEA


def test_a_diamond_goes_from_a_request_to_a_merged_feature(gitea_world):
    world, both = gitea_world, threading.Barrier(2, timeout=180)
    world.model.add(reply(call("propose", spec=DIAMOND)))
    # Neither middle task may write until the other is at work too.
    world.model.otherwise = Crew(
        before_writing=lambda request: task_of(request) in "BC" and both.wait()
    )
    world.start()
    request = world.repo.open_issue("carl", "Four notes", "I would like four notes.")
    world.repo.comment(request, "maya", "/pact plan")
    world.says(request, "The plan is #2.")
    assert "```mermaid" in world.says(2, "waits for a maintainer")

    world.repo.comment(2, "maya", shop.approval(DIAMOND))
    wait_for(lambda: world.pact(2).changes["d"].claimed)
    world.says(2, "**Discount codes is verified.**")
    world.repo.comment(2, "maya", "/pact merge")
    world.says(2, "**Discount codes is done.**")
    assert [world.repo.read("main", f"{name}.txt") for name in "ABCD"] == list("ABCD")
    assert sum("verdict" in request.tools for request in world.model.requests) == 1
