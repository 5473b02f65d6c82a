"""A stateful GitHub behind real HTTP, with real git repositories.

`FakeGitHub` (hub.py) has the settings, the clock, the logs and the fault switches.
`Repo` (repo.py) is where a test plays people and reads what the bot did.
"""

from tests.support.github.hub import FakeGitHub
from tests.support.github.repo import Repo

__all__ = ["FakeGitHub", "Repo"]
