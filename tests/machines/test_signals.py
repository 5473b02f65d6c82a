"""`taskpact run`, ended in the middle of a long command, and run again."""

import json
import secrets
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from taskpact.demo.model import ScriptedModel, call, reply
from tests.support import shop
from tests.support.bot import wait_for
from tests.support.cli import taskpact
from tests.support.repos import git, make_repo
from tests.support.sandboxes import best_backend

pytestmark = pytest.mark.slow


def is_running(*argv):
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if file.read_bytes() == "\0".join([*argv, ""]).encode():
                return True
    return False


@pytest.mark.parametrize(
    ("number", "code", "checkpoints"),
    [(signal.SIGTERM, 130, 1), (signal.SIGINT, 130, 1), (signal.SIGKILL, -9, 0)],
)
def test_the_edits_survive_and_the_command_does_not(tmp_path, number, code, checkpoints):
    if best_backend() == "none":
        pytest.skip("bubblewrap is not available")
    nap = f"100.{secrets.randbelow(10**9)}"
    repo, spec, config = tmp_path / "repo", tmp_path / "spec.yml", tmp_path / "settings.yml"
    make_repo(repo, shop.FILES)
    spec.write_text(shop.SPEC)
    words = ["run", str(spec), "--repo", str(repo), "--config", str(config), "--json"]
    script = [reply(shop.ECHO), reply(shop.FIX, call("bash", command=f"setsid sleep {nap} & wait"))]
    with ScriptedModel([*script, reply(shop.FINISH), shop.APPROVE]) as model:
        lanes = {"default": {"base_url": model.url, "model": "m"}}
        # So long that a run which waited for the dead one's silence would never end.
        settings = {"data_dir": "data", "lanes": lanes, "dead_after_seconds": 3600}
        config.write_text(json.dumps(settings))
        command = [sys.executable, "-m", "taskpact", *words, "--approve", "T-42"]
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, preexec_fn=_heed_ctrl_c) as first:
            try:
                wait_for(lambda: is_running("sleep", nap))
            finally:
                first.send_signal(number)
        assert first.returncode == code
        wait_for(lambda: not is_running("sleep", nap))
        [task] = json.loads(taskpact(*words).stdout)["tasks"]
    assert (task["state"], task["sessions"], task["checkpoints"]) == ("verified", 2, checkpoints)
    assert git(repo, "show", f"{task['branch']}:shop/rounding.txt") == "half-even"


def _heed_ctrl_c():
    """A shell's background jobs ignore it, and so would their children."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.slow
def test_run_saves_its_work_on_sigterm_though_it_was_started_in_the_background(tmp_path):
    make_repo(tmp_path / "repo", shop.FILES)
    (tmp_path / "spec.yml").write_text(shop.SPEC)
    with ScriptedModel(
        [reply(shop.ECHO, shop.FIX), reply(call("bash", command="sleep 600"))]
    ) as model:
        lane = {"base_url": model.url, "model": "m"}
        settings = {
            "data_dir": "data",
            "sandbox": {"backend": best_backend()},
            "lanes": {"default": lane},
        }
        (tmp_path / "settings.yml").write_text(json.dumps(settings))
        run = f"exec {sys.executable} -m taskpact run spec.yml --repo repo --approve T-42 --config settings.yml"
        with subprocess.Popen(["bash", "-c", f"trap '' INT; {run}"], cwd=tmp_path) as process:
            try:
                wait_for(lambda: len(model.requests) == 2)
                process.terminate()
                assert process.wait(60) == 130
            finally:
                process.kill()
    [kept] = tmp_path.glob("data/local/*/*/**/worktrees/*/files/shop/rounding.txt")
    assert kept.read_text() == "half-even\n"
