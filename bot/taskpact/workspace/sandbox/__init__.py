"""Where agents' commands and repository code run."""

from taskpact.workspace.sandbox.opening import open_sandbox
from taskpact.workspace.sandbox.protocol import Mount, Sandbox

__all__ = ["Mount", "Sandbox", "open_sandbox"]
