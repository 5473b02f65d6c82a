"""Git mirrors, worktrees and the sandbox that confines them."""

from taskpact.workspace.bridge import Bridge, free_port
from taskpact.workspace.disk import free_bytes
from taskpact.workspace.errors import (
    BranchMoved,
    Conflict,
    PushRefused,
    SandboxUnavailable,
    WorkflowsRefused,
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
    "Bridge",
    "Conflict",
    "Mirror",
    "PushRefused",
    "Remote",
    "Sandbox",
    "SandboxUnavailable",
    "WorkflowsRefused",
    "Workspace",
    "WorkspaceError",
    "Worktree",
    "free_bytes",
    "free_port",
    "open_sandbox",
]
