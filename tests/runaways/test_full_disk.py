"""Runs itself again in a private mount namespace, where it may mount a small disk."""

import asyncio
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from taskpact.settings import SandboxSettings
from taskpact.workspace import Remote, Workspace, open_sandbox
from tests.support.repos import make_repo
from tests.support.sandboxes import require_bubblewrap

pytestmark = pytest.mark.slow

MOUNT = 'mount -t tmpfs -o size=32m small "$0" && exec "$@"'
COMMANDS = [
    "echo edited >a.txt; echo notes >new.txt; head -c 2M /dev/zero >earlier.bin; sleep 0.05",
    "cat /dev/zero >at-once.bin",
    "while :; do head -c 2M /dev/zero >>~/slowly.bin; sleep 0.05; done",
    "cat a.txt new.txt; ls",
]


def test_a_command_that_fills_the_disk_is_stopped_and_the_next_has_room(tmp_path):
    require_bubblewrap()
    (disk := tmp_path / "disk").mkdir()
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c", MOUNT, disk]
    if not shutil.which("unshare") or subprocess.run([*private, "true"]).returncode:
        pytest.skip("This user cannot mount a tmpfs in a namespace of its own.")
    make_repo(tmp_path / "origin", {"a.txt": "one\n"})
    argv = [*private, sys.executable, "-m", "tests.runaways.test_full_disk", tmp_path]
    printed = subprocess.check_output(argv, cwd=Path(__file__).parents[2], timeout=60)
    work, at_once, slowly, after = json.loads(printed)
    assert work == [None, ""]
    why = "was stopped because free disk fell below `disk_reserve_mb: 16`"
    assert at_once[0] == slowly[0] == why
    assert at_once[1].endswith("Deleted to free the disk:\n./at-once.bin\n")
    assert slowly[1].endswith("Deleted to free the disk:\n/pact/home/slowly.bin\n")
    assert after == [None, "edited\nnotes\na.txt\nearlier.bin\nnew.txt\n"]


async def on_the_small_disk(folder):
    sandbox = await open_sandbox(SandboxSettings(), disk_reserve_mb=16)
    workspace = Workspace(folder / "disk", sandbox)
    base = await workspace.mirror.fetch(Remote(str(folder / "origin")), "refs/heads/main")
    async with workspace.checkout(base) as tree:
        outputs = [await tree.run(command, timeout=15) for command in COMMANDS]
    print(json.dumps([[output.why_stopped, output.text] for output in outputs]))


if __name__ == "__main__":
    asyncio.run(on_the_small_disk(Path(sys.argv[1])))
