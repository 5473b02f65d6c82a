"""Repositories that move or go away, and what is cleared in time."""

from sqlalchemy import text

from taskpact.agents.scripted import failure, reply
from taskpact_policies.life.status import status
from tests.support import shop
from tests.support.bot import wait_for
from tests.support.repos import git


def test_a_task_follows_its_repository_and_waits_while_that_is_out_of_reach(world):
    issue = world.open()
    world.repo.rename("acme/store")
    world.repo.rename("other/store")  # another owner, and so another installation
    world.settle()

    def approved_while_archived(request):
        world.repo.archived = True
        world.repo.emit("repository", "maya", action="archived")
        wait_for(lambda: world.change(issue).run.stopping)
        return reply(shop.ECHO)

    world.model.add(approved_while_archived)
    world.say(issue, shop.approval())
    pact = world.pact(issue)
    assert status(pact, pact.listed()[0]).reason == "The repository is archived."

    world.repo.archived = False
    world.hub.suspended.add(world.repo.installation)
    world.hub.tokens.clear()
    world.repo.emit("repository", "maya", action="unarchived")
    world.settle()
    assert "out of reach" in world.pact(issue).facts.out_of_reach
    assert len(world.model.requests) == 1

    world.hub.suspended.clear()
    world.model.add(*shop.ONE_SESSION[1:])
    world.repo.emit("repository", "maya", action="edited")
    world.settle()
    assert world.repo.labels(issue) == {"task_verified"}


def test_old_logs_jobs_and_worktrees_go_but_no_work_does(world):
    stray = shop.call("bash", command="echo precious > stray.txt")
    issue = world.approved(reply(shop.ECHO), reply(stray), failure(401))
    world.say(issue, "/pact cancel")
    world.replies()
    with world.bot.parts.pacts.database.writing() as connection:
        connection.execute(text("UPDATE runs SET closed_at = closed_at - 31 * 86400"))
        connection.execute(text("UPDATE pacts SET updated_at = updated_at - 31 * 86400"))
    [worktree] = world.folder.glob("data/repos/*/worktrees/*")
    world.stop()
    world.start()
    wait_for(lambda: not worktree.exists())

    mirror = worktree.parents[1] / "mirror.git"
    kept = git(mirror, "for-each-ref", "--format=%(refname)", "refs/kept/removed-*")
    assert git(mirror, "show", f"{kept}:stray.txt") == "precious"
    with world.bot.parts.pacts.database.reading() as connection:
        assert connection.execute(text("SELECT ending, outcome FROM runs")).all() == [
            ("blocked", None)
        ]
        assert connection.scalar(text("SELECT count(*) FROM workflow_status")) == 0
