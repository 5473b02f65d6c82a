import asyncio
import os

import pytest

from tests.support.repos import git

DAY = 24 * 3600


@pytest.fixture
def backend():
    return "none"


def age(mirror, days):
    for path in mirror.path.rglob("*"):
        then = path.stat().st_mtime - days * DAY
        os.utime(path, (then, then))


async def kept(mirror, base, name):
    commit = await mirror.commit(await mirror.tree(base), [base], name)
    await mirror.keep(f"task/{name}", commit)
    return commit


async def test_an_old_ref_goes_first_and_its_objects_later(workspace, base):
    mirror = workspace.mirror
    old = await kept(mirror, base, "old")
    age(mirror, 40)
    new = await kept(mirror, base, "new")
    await mirror.prune(30 * DAY)
    await mirror.prune(30 * DAY)
    assert git(mirror.path, "for-each-ref", "--format=%(objectname)", "refs/kept") == new
    assert await mirror.has(old)
    age(mirror, 3)
    await mirror.prune(30 * DAY)
    assert [await mirror.has(commit) for commit in (old, new, base)] == [False, True, True]


async def test_a_worktree_keeps_its_head_and_works_during_pruning(workspace, tree, base, changed):
    await tree.advance(await kept(workspace.mirror, base, "head"))
    await tree.write_bytes("a.txt", b"two\n")
    for _ in range(2):
        age(workspace.mirror, 40)
        _, changes = await asyncio.gather(workspace.mirror.prune(30 * DAY), changed(tree))
        assert changes == {"a.txt": "modified"}
    assert await workspace.mirror.has(tree.state.head)
    assert workspace.worktrees() == ["task"]
