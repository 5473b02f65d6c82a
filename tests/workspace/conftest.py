import pytest

from taskpact.workspace import Remote, Workspace
from tests.support.repos import make_repo
from tests.support.sandboxes import sandbox_or_skip

FILES = {"a.txt": "one\n", "src/b.py": "B = 1\n", ".gitignore": "*.log\n", "deps.lock": "1\n"}


@pytest.fixture
def origin(tmp_path):
    make_repo(tmp_path / "origin", FILES)
    return tmp_path / "origin"


@pytest.fixture
def remote(origin):
    return Remote(str(origin))


@pytest.fixture(params=["bubblewrap", "none"])
def backend(request):
    return request.param


@pytest.fixture
async def workspace(tmp_path, backend):
    data = tmp_path / "data"
    return Workspace(data / "repo", await sandbox_or_skip(backend, hidden=[data]))


@pytest.fixture
async def base(workspace, remote):
    return await workspace.mirror.fetch(remote, "refs/heads/main")


@pytest.fixture
async def tree(workspace, base):
    async with workspace.worktree("task") as tree:
        await tree.reset(base)
        yield tree


@pytest.fixture
def changed(workspace):
    async def changed(tree):
        changes = await workspace.mirror.changes(await tree.head(), await tree.snapshot())
        return {change.path: change.kind for change in changes}

    return changed


@pytest.fixture
def sh():
    async def sh(tree, command):
        output = await tree.run(command, timeout=60)
        assert (output.exit_code, output.stopped) == (0, None), output.text
        return output.text

    return sh
