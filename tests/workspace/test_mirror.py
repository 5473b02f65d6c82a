import base64
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from taskpact.workspace import BranchMoved, Conflict, Mirror, PushRefused, Remote, WorkspaceError
from taskpact_policies.evidence import FileChange
from tests.support.repos import commit_files, git

MAIN = "refs/heads/main"
BRANCH = "refs/heads/pact/1-T"


@pytest.fixture
def mirror(tmp_path):
    return Mirror(tmp_path / "data/mirror.git")


@pytest.fixture
async def base(mirror, remote):
    return await mirror.fetch(remote, MAIN)


@pytest.fixture
def branch_off(mirror, origin, remote, base):
    async def branch_off(files):
        git(origin, "checkout", "--quiet", "--detach", base)
        commit = commit_files(origin, files)
        await mirror.fetch_commit(remote, commit)
        return commit

    return branch_off


async def test_fetch_follows_the_remote(mirror, origin, remote, base):
    assert base == git(origin, "rev-parse", "HEAD")
    assert await mirror.fetch(remote, "refs/heads/absent") is None
    git(origin, "commit", "--amend", "-m", "Rewritten")
    rewritten = git(origin, "rev-parse", "HEAD")
    assert not await mirror.has(rewritten)
    assert await mirror.fetch(remote, MAIN) == rewritten
    assert await mirror.has(base)
    assert await mirror.merge_base(base, rewritten) is None


async def test_an_unreachable_remote_is_not_a_missing_ref(mirror, tmp_path):
    with pytest.raises(WorkspaceError, match="Could not fetch refs/heads/main"):
        await mirror.fetch(Remote(str(tmp_path / "nowhere")), MAIN)


async def test_a_lock_left_by_a_killed_git_does_not_block(mirror, base):
    await mirror.keep("work", base)
    (mirror.path / "refs/kept/work.lock").touch()
    newer = await mirror.commit(await mirror.tree(base), [base], "Newer")
    await mirror.keep("work", newer)
    assert git(mirror.path, "log", "-1", "--format=%an %s", "refs/kept/work") == "Taskpact Newer"


async def test_push_holds_a_lease(mirror, remote, base):
    newer = await mirror.commit(await mirror.tree(base), [base], "Newer")
    await mirror.push(remote, base, BRANCH, expect=None)
    await mirror.push(remote, base, BRANCH, expect=None)
    for wrong in (None, newer):
        with pytest.raises(BranchMoved):
            await mirror.push(remote, newer, BRANCH, expect=wrong)
    await mirror.push(remote, newer, BRANCH, expect=base)
    await mirror.push(remote, newer, BRANCH, expect=base)
    assert await mirror.remote_refs(remote, "refs/heads/pact/*") == {BRANCH: newer}
    await mirror.push(remote, base, BRANCH)
    await mirror.delete(remote, [BRANCH, "refs/heads/absent"])
    assert await mirror.remote_refs(remote, "refs/*") == {MAIN: base}


async def test_a_push_never_touches_the_users_checkout(mirror, origin, remote, base):
    git(origin, "config", "receive.denyCurrentBranch", "updateInstead")
    newer = await mirror.commit(await mirror.tree(base), [base], "Newer")
    with pytest.raises(PushRefused, match="checked out"):
        await mirror.push(remote, newer, MAIN)
    assert git(origin, "rev-parse", "HEAD") == base


async def test_a_branch_in_the_way_is_a_refusal(mirror, origin, remote, base):
    git(origin, "branch", "pact")
    with pytest.raises(PushRefused, match="'refs/heads/pact' exists"):
        await mirror.push(remote, base, BRANCH, expect=None)


async def test_the_token_is_sent_but_never_shown_or_stored(mirror, base, monkeypatch):
    token, received = "dummy-token-of-no-known-shape", []
    encoded = base64.b64encode(f"x-access-token:{token}".encode()).decode()

    class Echo(BaseHTTPRequestHandler):
        def do_GET(self):
            received.append(self.headers["Authorization"])
            self.send_response(403)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(f"bad {token} in {received[-1]}".encode())

        def log_message(self, *args):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("GIT_TRACE_CURL", "1")
    with HTTPServer(("127.0.0.1", 0), Echo) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        remote = Remote(f"http://127.0.0.1:{server.server_port}/r.git", token)
        with pytest.raises(WorkspaceError) as fetching:
            await mirror.fetch(remote, MAIN)
        with pytest.raises(PushRefused) as pushing:
            await mirror.push(remote, base, BRANCH)
        server.shutdown()
    assert set(received) == {f"Basic {encoded}"}
    stored = b"".join(p.read_bytes() for p in mirror.path.rglob("*") if p.is_file())
    for text in (str(fetching.value), str(pushing.value), stored.decode("latin-1")):
        assert token not in text
        assert encoded not in text
    assert "remote: bad" in str(fetching.value)


async def test_the_operators_git_configuration_has_no_say(mirror, remote, tmp_path, monkeypatch):
    (tmp_path / ".gitconfig").write_text(f'[url "/nowhere"]\ninsteadOf = {remote.url}\n')
    monkeypatch.setenv("HOME", str(tmp_path))
    assert await mirror.fetch(remote, MAIN)


async def test_changes_show_both_ends_of_a_rename_and_modes(mirror, origin, base, branch_off):
    (origin / "src/b.py").chmod(0o755)
    head = await branch_off({"a.txt": None, "é\n\t.txt": "one\n", "logo": b"\0"})
    assert await mirror.changes(base, head) == [
        FileChange(path="a.txt", kind="deleted", removed=1),
        FileChange(path="logo", kind="added"),
        FileChange(path="src/b.py", kind="modified"),
        FileChange(path="é\n\t.txt", kind="added", added=1),
    ]
    assert "--- a/a.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-one\n" in await mirror.diff(base, head)


async def test_large_content_is_bounded(mirror, base, branch_off):
    head = await branch_off({"big": "0123456789\n" * 1_000_000})
    assert (await mirror.diff(base, head)).endswith("[The diff is cut at 2,000,000 bytes.]\n")
    with pytest.raises(WorkspaceError, match="too large"):
        await mirror.read(head, "big")


async def test_read_gives_only_regular_files(mirror, origin, branch_off):
    (origin / "link").symlink_to("a.txt")
    head = await branch_off({"[id].txt": "literal"})
    assert await mirror.read(head, "src/b.py") == b"B = 1\n"
    assert await mirror.read(head, "[id].txt") == b"literal"
    for path in ("link", "src", "src/", "absent", "../a.txt", "*.txt", ""):
        assert await mirror.read(head, path) is None


async def test_merge(mirror, base, branch_off):
    ours, theirs = await branch_off({"a.txt": "ours\n"}), await branch_off({"c": "new\n"})
    assert await mirror.merge(ours, base, "Merge") == ours
    merged = await mirror.merge(ours, theirs, "Merge")
    assert [change.path for change in await mirror.changes(base, merged)] == ["a.txt", "c"]
    with pytest.raises(Conflict) as conflict:
        await mirror.merge(ours, rival := await branch_off({"a.txt": "theirs\n"}), "Merge")
    assert conflict.value.paths == ("a.txt",)
    assert b"ours\n=======\ntheirs" in await mirror.read(conflict.value.commit, "a.txt")
    assert git(mirror.path, "rev-parse", f"{conflict.value.commit}^@").split() == [ours, rival]


async def test_overlay_takes_paths_back(mirror, base, branch_off):
    head = await branch_off({"a.txt": None, "a.txt/inner": "x", "new": "x", "src/b.py": "B = 2\n"})
    tree = await mirror.overlay(head, base, ["a.txt", "a.txt/inner", "new"])
    assert [change.path for change in await mirror.changes(base, tree)] == ["src/b.py"]


@pytest.mark.skipif(os.uname().sysname == "Darwin", reason="file names must be UTF-8")
async def test_a_name_that_is_not_utf8_can_be_taken_back(mirror, base, branch_off):
    head = await branch_off({os.fsdecode(b"\xff"): "x"})
    [change] = await mirror.changes(base, head)
    assert await mirror.overlay(head, base, [change.path]) == await mirror.tree(base)
