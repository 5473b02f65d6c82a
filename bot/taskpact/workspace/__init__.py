"""Git mirrors, worktrees and the sandbox that confines them."""

from taskpact.workspace.disk import free_bytes
from taskpact.workspace.errors import (
    BranchMoved,
    Conflict,
    PushRefused,
    SandboxUnavailable,
    WorkspaceError,
)
from taskpact.workspace.mirror import ANYTHING, Mirror
from taskpact.workspace.remote import Remote
from taskpact.workspace.sandbox import Sandbox, open_sandbox
from taskpact.workspace.workspace import Workspace
from taskpact.workspace.worktree import Worktree

__all__ = [
    "ANYTHING",
    "BranchMoved",
    "Conflict",
    "Mirror",
    "PushRefused",
    "Remote",
    "Sandbox",
    "SandboxUnavailable",
    "Workspace",
    "WorkspaceError",
    "Worktree",
    "free_bytes",
    "open_sandbox",
]
