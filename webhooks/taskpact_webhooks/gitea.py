"""Gitea's and Forgejo's payloads as hints."""

from functools import partial

from taskpact_webhooks import payloads
from taskpact_webhooks.hints import Hint
from taskpact_webhooks.payloads import OUR_CHECKS, Payload, Reader

_THREAD_EVENTS = (
    "issues",
    "issue_comment",
    "pull_request",
    "pull_request_approved",
    "pull_request_rejected",
    "pull_request_comment",  # a review that takes no side
)


def hints(event: str, body: bytes) -> list[Hint]:
    return payloads.read(_READERS.get(event), event, body)


def _delete(payload: Payload) -> list[Hint]:
    if payload["ref_type"] != "branch":
        return []
    return [payloads.hint("gitea", payload, branch=payload["ref"].removeprefix("refs/heads/"))]


def _status(payload: Payload) -> list[Hint]:
    return [] if payload["context"].startswith(OUR_CHECKS) else payloads.status("gitea", payload)


_READERS: dict[str, Reader] = {
    **dict.fromkeys(_THREAD_EVENTS, partial(payloads.thread, "gitea")),
    "push": partial(payloads.push, "gitea"),
    "delete": _delete,
    "status": _status,
}
