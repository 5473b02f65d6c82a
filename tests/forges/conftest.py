import pytest

from taskpact.forges.github import GitHubForge
from taskpact.forges.protocol import RepoAddress
from taskpact.settings import GitHubSettings
from tests.support.github import FakeGitHub


@pytest.fixture
def hub(tmp_path):
    with FakeGitHub(tmp_path) as hub:
        yield hub


@pytest.fixture
def repo(hub):
    """The people's side of the repository."""
    files = {"README.md": "# Shop\n", "docs/a b#1.md": "é\n"}
    return hub.create_repo("acme/shop", files=files, writers=["maya"])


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
def address(repo):
    return RepoAddress(str(repo.id), repo.name, str(repo.installation))


@pytest.fixture
def bot(connect, address):
    """The bot's side of the repository."""
    return connect().repository(address)
