"""What seeds have found, staged by hand, since any change of the code deals a seed anew."""

from taskpact.forges.protocol import Unavailable
from tests.simulation.people import Issue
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
