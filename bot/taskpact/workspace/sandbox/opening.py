"""Chooses a backend and tries it, so that a host that cannot confine says so at the start."""

import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from taskpact.settings import SandboxSettings
from taskpact.workspace.errors import SandboxUnavailable
from taskpact.workspace.limits import Limits
from taskpact.workspace.process import Command
from taskpact.workspace.sandbox.bubblewrap import Bubblewrap
from taskpact.workspace.sandbox.protocol import Sandbox
from taskpact.workspace.sandbox.unconfined import Unconfined

NOT_LINUX = "The sandbox needs Linux. Run Taskpact in a Linux container or virtual machine."
MISSING = (
    "bubblewrap is not installed. Install it with `sudo apt install bubblewrap` (Debian, Ubuntu)"
    " or `sudo dnf install bubblewrap` (Fedora, RHEL)."
)
TOO_OLD = (
    "This bubblewrap is too old. Install version 0.8.0 or later, which Debian 12, Ubuntu 24.04"
    " and Fedora 39 have."
)
BLOCKED = """\
bubblewrap cannot create its namespaces ({said}). Allow them:
- Ubuntu 23.10 and later: give bwrap an AppArmor profile with `userns,`, or run \
`sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`
- Debian: `sudo sysctl -w kernel.unprivileged_userns_clone=1`
- Other Linux: `sudo sysctl -w user.max_user_namespaces=15000`
- Docker: `docker run --security-opt seccomp=unconfined --security-opt apparmor=unconfined \
--security-opt systempaths=unconfined ...`"""
WAY_OUT = (
    "Or set `sandbox: {backend: none}` (TASKPACT_SANDBOX__BACKEND=none). Agents and repository"
    " code then run as this user, and can read its files and keys and use the network."
)


async def open_sandbox(
    settings: SandboxSettings, hidden: Sequence[Path] = (), disk_reserve_mb: int = 0
) -> Sandbox:
    """`hidden` paths are never visible to commands, even below a mounted folder."""
    limits = Limits(settings.memory_mb, settings.max_processes, disk_reserve_mb)
    if settings.backend == "none":
        return Unconfined(limits)
    if not sys.platform.startswith("linux"):
        raise _unavailable(NOT_LINUX)
    if not (program := shutil.which("bwrap")):
        raise _unavailable(MISSING)
    mounts = [path.expanduser().absolute() for path in settings.mounts]
    if absent := [path for path in mounts if not path.exists()]:
        raise SandboxUnavailable(f"`sandbox.mounts` names {absent[0]}, which does not exist.")
    sandbox = Bubblewrap(str(Path(program).absolute()), mounts, hidden, limits)
    result = await sandbox.run(Command(["true"], timeout=30, env=sandbox.environment()), [])
    if result.ok:
        return sandbox
    said = result.complaint[:300]
    raise _unavailable(TOO_OLD if "Unknown option" in said else BLOCKED.format(said=said))


def _unavailable(reason: str) -> SandboxUnavailable:
    return SandboxUnavailable(f"{reason}\n{WAY_OUT}")
