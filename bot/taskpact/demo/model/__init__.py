"""A model that follows a script. The demo needs it, so it ships; the tests use it too."""

from taskpact.demo.model.replies import Reply, Request, call, failure, overflow, reply
from taskpact.demo.model.server import ScriptedModel

__all__ = ["Reply", "Request", "ScriptedModel", "call", "failure", "overflow", "reply"]
