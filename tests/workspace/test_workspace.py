import asyncio
import shutil

import pytest

from taskpact.workspace import Workspace, WorkspaceError, free_bytes
from tests.support.repos import commit_files, git


async def test_eight_tasks_start_at_once_on_their_own_event_loops(workspace, remote):
    async def start(name):
        own = Workspace(workspace.root, workspace.sandbox)
        base = await own.mirror.fetch(remote, "refs/heads/main")
        async with own.worktree(name) as tree:
            await tree.reset(base)
            await tree.write_bytes(name, b"")
            return [change.path for change in await own.mirror.changes(base, await tree.snapshot())]

    names = [f"T-{n}" for n in range(8)]
    results = await asyncio.gather(*(asyncio.to_thread(asyncio.run, start(n)) for n in names))
    assert results == [[name] for name in names]


async def test_a_worktree_lasts_and_a_deleted_one_starts_again(workspace, base):
    async with workspace.worktree("T") as tree:
        assert (tree.state.head, tree.relative_path) == (None, "worktrees/T")
        await tree.reset(base)
        await tree.write_bytes("a.txt", b"edited")
    async with workspace.worktree("T") as tree:
        assert (tree.state.head, await tree.read_bytes("a.txt")) == (base, b"edited")
    shutil.rmtree(workspace.root / "worktrees/T")
    async with workspace.worktree("T") as tree:
        assert tree.state.head is None
        await tree.reset(base)
        assert await tree.read_bytes("a.txt") == b"one\n"


async def test_a_worktree_has_one_user(workspace, tree):
    with pytest.raises(WorkspaceError, match="The worktree task is still in use"):
        async with workspace.worktree("task", wait=0):
            pass


async def test_removal_keeps_the_contents_on_a_ref(workspace, base, sh, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "file").touch()
    async with workspace.worktree("T") as tree:
        await tree.reset(base)
        await sh(tree, f"echo unsaved >new; ln -s {outside} link; mkdir -p ~/a/b; chmod 500 ~/a")
    await workspace.remove_worktree("T")
    ref = git(workspace.mirror.path, "for-each-ref", "--format=%(refname)", "refs/kept")
    assert git(workspace.mirror.path, "show", f"{ref}:new") == "unsaved"
    assert not tree.folder.exists()
    assert (outside / "file").exists()
    assert await workspace.remove_worktree("T") is None


async def test_a_worktree_that_cannot_be_saved_stays(workspace, base, sh):
    async with workspace.worktree("T") as tree:
        await tree.reset(base)
        await sh(tree, "dd if=/dev/null of=huge bs=1000000 seek=150")
    with pytest.raises(WorkspaceError, match="Could not save"):
        await workspace.remove_worktree("T")
    assert (tree.shell.files.source / "huge").exists()


@pytest.mark.parametrize(
    "mess",
    [
        "echo two >a.txt; touch new out.log ~/file; mkdir -p x/y; chmod 0 x src",
        "git init -q src; git init -q repo; mkfifo pipe; touch module/inside",
        "printf '* eol=crlf' >.gitattributes; echo two >a.txt",
        "touch new; chmod 0 .",
    ],
)
async def test_a_reused_checkout_holds_nothing_of_its_last_user(
    workspace, origin, remote, base, sh, mess
):
    (origin / "module").mkdir()
    git(origin, "update-index", "--add", "--cacheinfo", f"160000,{base},module")
    await workspace.mirror.fetch_commit(remote, commit := commit_files(origin, {}))
    inventory = "find . ~ -path ./.git -prune -o -print | sort; cat a.txt src/b.py"
    async with workspace.checkout(commit) as first:
        clean = await sh(first, inventory)
        await sh(first, mess)
    async with workspace.checkout(commit) as second, workspace.checkout(commit) as third:
        assert first.folder == second.folder != third.folder
        assert await sh(second, inventory) == clean


async def test_a_reused_checkout_follows_new_attributes(workspace, origin, remote, base):
    commit = commit_files(origin, {".gitattributes": "a.txt eol=crlf\n"})
    await workspace.mirror.fetch_commit(remote, commit)
    for revision, content in ((base, b"one\n"), (commit, b"one\r\n"), (base, b"one\n")):
        async with workspace.checkout(revision) as tree:
            assert await tree.read_bytes("a.txt") == content


def test_free_space_is_known_before_the_folder_exists(tmp_path):
    assert 0 < free_bytes(tmp_path / "not/yet") <= shutil.disk_usage(tmp_path).total
