import os
import socket
import sys
import venv

import pytest

from taskpact.settings import SandboxSettings
from taskpact.workspace import SandboxUnavailable, Workspace, open_sandbox
from taskpact_policies.policy import Policy
from tests.support.sandboxes import sandbox_or_skip

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap needs Linux")


@pytest.fixture
def backend():
    return "bubblewrap"


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("PYENV_ROOT", "RUSTUP_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def run_with(workspace, base, monkeypatch):
    async def run_with(path, command, **options):
        monkeypatch.setenv("PATH", os.pathsep.join([*map(str, path), "/usr/bin", "/bin"]))
        reopened = Workspace(workspace.root, await sandbox_or_skip(**options))
        async with reopened.checkout(base) as tree:
            return (await tree.run(command, timeout=60)).text

    return run_with


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


async def test_other_files_are_out_of_sight(workspace, tree, base, origin, sh):
    async with workspace.worktree("other") as other:
        await other.reset(base)
    for path in (other.folder, workspace.mirror.path, origin, "../state.json"):
        await sh(tree, f"test ! -e {path}")
    assert await sh(tree, "tr -d '\\0' </proc/1/environ") == ""


async def test_only_the_files_and_home_are_writable(tree, sh):
    probe = (
        "for p in . ~ /tmp .git .git/config /pact/objects /usr /; do test -w $p && echo $p; done"
    )
    assert (await tree.run(probe, timeout=30)).text == ".\n/pact/home\n/tmp\n.git\n.git/config\n"
    assert (await tree.run(probe, timeout=30, read_only=True)).text == "/pact/home\n/tmp\n"
    assert (await tree.run("mv .git moved", timeout=30)).exit_code == 1


async def test_programs_in_home_do_not_take_the_snapshot(tree, sh, changed):
    await sh(tree, "mkdir -p ~/.local/bin ~/.config/git; ln -s /bin/false ~/.local/bin/git")
    await sh(tree, "echo new >~/.config/git/ignore; touch new")
    assert await changed(tree) == {"new": "added"}


async def test_nothing_shares_the_network_and_setup_has_its_settings(
    workspace, tree, base, monkeypatch
):
    monkeypatch.setenv("PIP_INDEX_URL", "index")
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"exec 3<>/dev/tcp/127.0.0.1/{server.getsockname()[1]}"
        assert "Connection refused" in (await tree.run(connect, timeout=30)).text
        policy = Policy(setup=(f"! ({connect})", 'test "$PIP_INDEX_URL" = index'))
        assert await workspace.prepare(tree, policy, trusted=base) is None


async def test_tools_in_the_home_folder_work_and_the_rest_is_absent(home, run_with):
    put(home / ".pyenv/shims/managed", '#!/bin/sh\nexec "$PYENV_ROOT/versions/1/tool"')
    put(home / ".pyenv/libexec/pyenv-rehash", "#!/bin/sh\nexit 1")
    tool = '#!/bin/sh\n"$PYENV_ROOT/libexec/pyenv-rehash" && echo managed'
    put(home / ".pyenv/versions/1/tool", tool)
    put(home / ".cargo/bin/rustup", '#!/bin/sh\ncat "$RUSTUP_HOME/toolchain"')
    put(home / ".rustup/toolchain", "rust\n")
    put(home / "tools/x/lib/data", "linked\n")
    linked = put(home / "tools/x/bin/x", f"#!/bin/sh\ncat {home}/tools/x/lib/data")
    put(home / "bin/own", "#!/bin/sh\necho own")
    (home / "bin/linked").symlink_to(linked)
    (home / "everything").symlink_to(home)
    private = [".cargo/credentials.toml", "notes", "lib/notes", "tools/x/notes", ".pyenv/.env"]
    files = " ".join(str(put(home / name, "private\n")) for name in private)
    path = [home / p for p in (".pyenv/shims", ".cargo/bin", "bin", "", "everything")]
    command = f"managed; rustup; linked; own; cat {files} {home}/everything/notes 2>/dev/null"
    assert await run_with([*path, ".", "/"], command) == "managed\nrust\nlinked\nown\n"


async def test_a_virtualenv_on_the_path_works(tmp_path, run_with):
    venv.create(tmp_path / "env", symlinks=True)
    command = "python -c 'import sys, ssl; print(sys.prefix)'"
    assert await run_with([tmp_path / "env/bin"], command) == f"{tmp_path}/env\n"


async def test_hidden_paths_are_masked_inside_mounts(tmp_path, run_with):
    shared = tmp_path / "shared"
    files = [put(shared / name, f"{name}\n") for name in ("public", "data/db", "app.pem")]
    (alias := tmp_path / "alias").symlink_to(shared)
    command = f"cat {' '.join(map(str, files))} {alias}/app.pem {alias}/data/db 2>/dev/null"
    hidden = [shared / "data", shared / "app.pem", shared / "not-yet"]
    assert await run_with([], command, mounts=[shared, alias], hidden=hidden) == "public\n"


@pytest.mark.parametrize(
    ("complaint", "remedy"),
    [
        (None, "sudo apt install bubblewrap"),
        ("bwrap: Unknown option --disable-userns", "version 0.8.0 or later"),
        ("bwrap: setting up uid map: Permission denied", "apparmor_restrict_unprivileged_userns"),
    ],
)
async def test_an_unusable_sandbox_gives_its_remedy(tmp_path, monkeypatch, complaint, remedy):
    if complaint:
        put(tmp_path / "bwrap", f"#!/bin/sh\necho '{complaint}' >&2; exit 1")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SandboxUnavailable, match=remedy) as error:
        await open_sandbox(SandboxSettings(), [])
    assert "sandbox: {backend: none}" in str(error.value)
