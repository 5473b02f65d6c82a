"""An image made of this host's own programs, so that no test needs a registry."""

import re
import shutil
import subprocess
import tarfile
from contextlib import contextmanager
from pathlib import Path

import pytest

IMAGE = "localhost/taskpact-test"
PROGRAMS = (
    "bash", "git", "python3", "env", "timeout", "tar", "find", "xargs", "sed", "grep", "realpath",
    "flock",
)  # fmt: skip
# A nested engine may lack the right to raise its limits, and crun fails on hybrid cgroups.
ENGINE = """
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=512:512"]
[engine]
runtime = "runc"
"""


def lines(*argv):
    return subprocess.run(argv, capture_output=True, text=True).stdout.splitlines()


def write_tar(path):
    programs = [f"/usr/bin/{name}" for name in PROGRAMS]
    [stdlib] = lines("/usr/bin/python3", "-c", "import os; print(os.path.dirname(os.__file__))")
    libraries = set(re.findall(r"\s(/\S+) \(0x", "\n".join(lines("ldd", *programs))))
    modules = [*Path(stdlib).glob("*.py")]
    modules += [Path(stdlib, name) for name in ("encodings", "collections", "re", "lib-dynload")]
    with tarfile.open(path, "w", dereference=True) as tar:
        for file in (*programs, *libraries, *filter(Path.exists, modules)):
            tar.add(file)
        tar.add(shutil.which("busybox"), "bin/busybox")
        for name in {*lines("busybox", "--list")} - {*PROGRAMS, "busybox"}:
            link = tarfile.TarInfo(f"bin/{name}")
            link.type, link.linkname = tarfile.SYMTYPE, "busybox"
            tar.addfile(link)


@contextmanager
def imported(folder):
    for program in ("podman", "runc", "busybox", "/usr/bin/python3"):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    (folder / "containers.conf").write_text(ENGINE)
    write_tar(folder / "image.tar")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CONTAINERS_CONF", str(folder / "containers.conf"))
        path = "--change=ENV PATH=/usr/bin:/bin"
        command = ["podman", "import", "--quiet", path, folder / "image.tar", IMAGE]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            pytest.skip(f"podman does not work here: {done.stderr}")
        yield IMAGE
        lines("podman", "rmi", "--force", IMAGE)
