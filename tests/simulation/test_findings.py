"""What seeds have found, staged by hand, since any change of the code deals a seed anew."""

from taskpact.forges.protocol import Refused, Unavailable
from tests.simulation.people import Issue
from tests.simulation.specs import SPECS
from tests.simulation.world import Fate, World
from tests.support import shop


class FirstReportLosesItsReply(Fate):
    def __init__(self, meanwhile):
        self.meanwhile = meanwhile

    def point(self, when, what):
        if (when, what) == ("after", "report") and self.meanwhile:
            meanwhile, self.meanwhile = self.meanwhile, None
            meanwhile()
            raise Unavailable("No reply.")


def test_a_check_whose_reply_was_lost_does_not_run_for_ever_once_the_task_is_cancelled():
    with World() as world:
        issue = Issue(world, shop.SPEC)
        issue.approve()
        world.fate = FirstReportLosesItsReply(lambda: issue.say("/pact cancel"))
        world.settle()
        assert issue.states == {"cancelled"}
        assert list(world.forge.checks.values()) == ["action_required"]


def test_a_checkpoint_is_posted_though_its_pr_was_merged_before_it_was_pushed():
    with World() as world:
        world.fate.strikes = lambda trouble: trouble == "rotation"
        issue = Issue(world, shop.SPEC)
        issue.approve()
        while not world.forge.open_pulls():
            assert world.deliver() or world.make_pass() or world.work()
        while not issue.pact.outbox:
            assert world.work()
        world.forge.land(2)
        world.settle()
        assert (issue.states, issue.pact.outbox) == ({"done"}, {})
        assert ["Checkpoint 2" in comment.body for comment in world.forge.said[2]] == [False, True]


def test_a_checkpoint_goes_to_the_issue_if_the_forge_refuses_its_pr():
    async def refuse(*_):
        raise Refused("There is no such branch.")

    with World() as world:
        world.fate.strikes = lambda trouble: trouble == "rotation"
        world.forge.open_pull = refuse
        issue = Issue(world, shop.SPEC)
        issue.approve()
        world.settle()
        assert (issue.states, issue.pact.outbox) == ({"blocked"}, {})
        assert any("Checkpoint 1" in comment.body for comment in world.forge.said[1])


def test_a_task_merges_once_its_features_branch_is_mended():
    with World() as world:
        issue = Issue(world, SPECS["graph"])
        issue.approve()

        async def fail(*_):
            del world.forge.merge
            rewritten = world.history.commit("maya", "By hand")
            world.forge.move("refs/heads/pact/1", rewritten)
            raise Unavailable("Bad gateway.")

        world.forge.merge = fail
        world.settle()
        assert issue.pact.feature.work.hold
        issue.say("/pact retry")
        world.settle()
        assert issue.pact.changes["a"].merged


def test_a_command_on_a_pr_that_was_replaced_is_answered():
    with World() as world:
        issue = Issue(world, shop.SPEC)
        issue.approve()
        world.settle()
        world.forge.update(2, open=False)
        world.settle()
        issue.approve()
        world.settle()
        issue.say("/pact merge", on=2)
        world.settle()
        assert world.forge.said[2][-1].body.endswith("not working on this PR. Comment on #1.")
        assert issue.states == {"verified"}


def test_a_command_on_a_pr_whose_number_never_reached_the_bot_is_answered():
    with World() as world:
        issue, open_pull = Issue(world, shop.SPEC), world.forge.open_pull

        async def lose_the_reply(*how):
            await open_pull(*how)
            issue.say("/pact cancel")
            raise Unavailable("No reply.")

        world.forge.open_pull = lose_the_reply
        issue.approve()
        world.settle()
        issue.say("/pact merge", on=2)
        world.settle()
        assert issue.states == {"cancelled"}
        assert world.forge.said[2][-1].body.endswith("not working on this PR. Comment on #1.")
