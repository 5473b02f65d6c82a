import asyncio
from contextlib import suppress
from pathlib import Path

import pytest

from taskpact.forges.gitea import GiteaForge
from taskpact.forges.github import GitHubForge
from taskpact.forges.protocol import RepoAddress, Unavailable
from taskpact.settings import GiteaSettings, GitHubSettings
from tests.support.gitea import ONE_GITEA
from tests.support.github import FakeGitHub

FILES = {"README.md": "# Shop\n", "docs/a b#1.md": "é\n"}
NOT_ON_GITEA = {
    "test_a_pr_needs_a_commit",  # it opens an empty one
    "test_only_the_named_head_merges_and_only_cleanly",  # see gitea/test_differences.py
    "test_a_poll_misses_no_kind_of_change_however_soon",  # it notes pushes later; see there too
}


def pytest_generate_tests(metafunc):
    """The tests of this folder itself run on both forges."""
    neutral = metafunc.definition.path.parent == Path(__file__).parent
    if neutral and metafunc.function.__name__ not in NOT_ON_GITEA:
        metafunc.parametrize("forge_name", ["github", pytest.param("gitea", marks=ONE_GITEA)])


@pytest.fixture
def forge_name():
    return "github"


@pytest.fixture
def hub(tmp_path):
    with FakeGitHub(tmp_path) as hub:
        yield hub


@pytest.fixture
def repo(forge_name, request, tmp_path):
    """The people's side of the repository."""
    if forge_name == "github":
        yield request.getfixturevalue("hub").create_repo("acme/shop", files=FILES, writers=["maya"])
    else:
        with request.getfixturevalue("gitea").repo(tmp_path, FILES) as repo:
            yield repo


@pytest.fixture
async def connect(hub):
    """Makes forges on the hub's clock, for which sleeping moves that clock."""
    forges = []

    async def sleep(seconds):
        hub.advance(seconds)

    def connect(clock=hub.clock, sleep=sleep, **overrides):
        settings = GitHubSettings(**hub.settings() | overrides)
        forges.append(GitHubForge(settings, clock=clock, sleep=sleep))
        return forges[-1]

    yield connect
    for forge in forges:
        await forge.aclose()


@pytest.fixture
async def connect_gitea(gitea):
    forges = []

    def connect(**overrides):
        forges.append(GiteaForge(GiteaSettings(**gitea.settings() | overrides)))
        return forges[-1]

    yield connect
    for forge in forges:
        await forge.aclose()


@pytest.fixture
def address(repo):
    return RepoAddress(str(repo.id), repo.name, repo.installation and str(repo.installation))


@pytest.fixture
def bot(forge_name, request, address):
    """The bot's side of the repository."""
    if forge_name == "github":
        return request.getfixturevalue("connect")().repository(address)
    bot = request.getfixturevalue("connect_gitea")().repository(address)
    bot.merge = patient(bot.merge)
    return bot


def patient(merge):
    """Gitea tests a merge in the background, and asks to try again until it has."""

    async def again(*args):
        for _ in range(100):
            with suppress(Unavailable):
                return await merge(*args)
            await asyncio.sleep(0.2)
        return await merge(*args)

    return again
