"""What every backend that confines must do."""

import asyncio
import fcntl

import pytest

from taskpact.settings import SandboxSettings
from taskpact.workspace import SandboxUnavailable, Workspace, open_sandbox
from taskpact_policies.policy import Policy
from tests.support.sandboxes import require_bubblewrap
from tests.workspace.images import imported

pytestmark = pytest.mark.xdist_group("containers")


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    with imported(tmp_path_factory.mktemp("image")) as name:
        yield name


@pytest.fixture(params=["bubblewrap", "container"])
async def workspace(request, tmp_path, site):
    contained = request.param == "container"
    image = request.getfixturevalue("image") if contained else require_bubblewrap()
    (shared := tmp_path / "shared").mkdir()
    for name in ("public", "app.pem"):
        (shared / name).write_text(f"{name}\n")
    settings = SandboxSettings(
        backend=request.param,
        image=image,
        mounts=[shared],
        allow_hosts=[f"db.test:{site.port}"],
        memory_mb=100,
        max_processes=40,
    )
    sandbox = await open_sandbox(settings, [tmp_path / "data", shared / "app.pem"])
    return Workspace(tmp_path / "data/repo", sandbox)


async def test_a_command_sees_and_changes_only_its_own(tree, tmp_path, monkeypatch, changed):
    monkeypatch.setenv("HTTPS_PROXY", "ours")
    script = f"""
        cat; echo "$X$HTTPS_PROXY" >&2; touch new
        for p in . ~ /tmp .git /pact/objects /usr /; do touch $p/t 2>/dev/null && echo $p; done
        cat {tmp_path}/shared/* {tmp_path}/origin/a.txt {tree.folder}/state.json 2>/dev/null
        grep -o '[a-z0-9]*:' /proc/net/dev | grep -E '^(lo|e)'; exit 4
    """
    argv = ["bash", "-c", f"exec 2>&1; {script}"]
    output = await tree.exec(argv, stdin=b"in\n", env={"X": "it's\n$two"}, timeout=60)
    seen = "in\nit's\n$two\n.\n/pact/home\n/tmp\n.git\npublic\nlo:\n"
    assert (output.exit_code, output.text) == (4, seen)
    assert await changed(tree) == {"new": "added", "t": "added"}


async def test_setup_stays_and_a_listed_service_has_its_name(workspace, tree, base, site, sh):
    get = f"exec 3<>/dev/tcp/db.test/{site.port}; printf 'GET /a HTTP/1.0\\r\\n\\r\\n' >&3; cat <&3"
    policy = Policy(setup=(f"{get} | tail -1 >~/fetched",))
    assert await workspace.prepare(tree, policy, trusted=base) is None
    assert await sh(tree, f"cat ~/fetched; {get} | tail -1") == "served\nserved\n"


async def test_limits_stop_a_command_and_say_so(tree):
    hog = "python3 -c 'import time; x = b\"x\" * (200 << 20); time.sleep(60)'"
    output = await tree.run(hog, timeout=60)
    assert (output.stopped, output.limit) == ("memory", 100)
    output = await tree.run("sh -c 'for n in $(seq 60); do sleep 60 & done; wait'", timeout=60)
    assert (output.stopped, output.limit) == ("processes", 40)
    assert (await tree.run("sleep 600", timeout=1)).stopped == "timeout"


async def test_cancelling_ends_every_process(tree):
    command = "touch held; setsid flock held sh -c 'touch started; sleep 600' & sleep 600"
    running = asyncio.create_task(tree.run(command, timeout=600))
    while not (tree.shell.files.source / "started").exists():
        assert not running.done()
        await asyncio.sleep(0.01)
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    with (tree.shell.files.source / "held").open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)


async def test_auto_falls_back_to_a_container(image, monkeypatch):
    monkeypatch.setattr("sys.platform", "darwin")
    assert (await open_sandbox(SandboxSettings(image=image))).name == image
    with pytest.raises(SandboxUnavailable, match="Pull or build it first"):
        await open_sandbox(SandboxSettings(image=f"{image}-absent"))
