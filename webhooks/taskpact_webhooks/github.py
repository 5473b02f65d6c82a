"""GitHub's payloads as hints. Only the fields in use are read, so the rest may change freely."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qs

from taskpact_webhooks.hints import Hint

Payload = dict[str, Any]

_RERUNS = ("rerequested", "requested_action")
_OUR_CHECKS = "taskpact/"
_BRANCHES = "refs/heads/"


class Malformed(ValueError):
    """The body is not what GitHub sends for this event."""


def hints(event: str, body: bytes) -> list[Hint]:
    payload = _decode(body)
    read = _READERS.get(event)
    try:
        found = read(payload) if read else []
    except (AttributeError, KeyError, TypeError, ValueError):
        raise Malformed(f"The body lacks a field that every {event} event has.") from None
    # From the body alone: the delivery's id is not signed, and one press can arrive under two.
    return [replace(h, key=hashlib.sha256(body).hexdigest()) if h.rerun_by else h for h in found]


def _decode(body: bytes) -> Payload:
    try:
        is_form = body.startswith(b"payload=")
        payload = json.loads(parse_qs(body.decode())["payload"][0] if is_form else body)
    except (KeyError, RecursionError, ValueError):
        payload = None
    if not isinstance(payload, dict):
        raise Malformed("The body is not a JSON object.")
    return payload


def _hint(payload: Payload, repository: Payload | None = None, **fields: Any) -> Hint:
    repository = repository or payload["repository"]
    installation = payload.get("installation")
    return Hint(
        forge="github",
        repo_id=str(int(repository["id"])),
        repo_name=str(repository["full_name"]),
        installation=str(int(installation["id"])) if installation else None,
        **fields,
    )


def _thread(payload: Payload) -> list[Hint]:
    thread = payload.get("issue") or payload["pull_request"]
    return [_hint(payload, number=int(thread["number"]))]


def _push(payload: Payload) -> list[Hint]:
    ref = payload["ref"]
    return [_hint(payload, branch=ref.removeprefix(_BRANCHES))] if ref.startswith(_BRANCHES) else []


def _check(payload: Payload) -> list[Hint]:
    check = payload.get("check_run") or payload["check_suite"]
    ours = check.get("name", "").startswith(_OUR_CHECKS)
    rerun = payload["action"] in _RERUNS
    if not rerun and (ours or payload["action"] != "completed"):
        return []
    presser = str(payload["sender"]["login"]) if rerun else None
    return [
        _hint(payload, number=number, rerun_by=presser, head=str(check["head_sha"]))
        for number in _pull_numbers(payload, check, ours) or [None]
    ]


def _pull_numbers(payload: Payload, check: Payload, ours: bool) -> list[int | None]:
    # GitHub lists no PR for a fork's commit, so our external ids begin with the number.
    number, colon, _ = (check.get("external_id") or "").partition(":")
    if ours and colon and number.isdecimal():
        return [int(number)]
    # It does list PRs in other repositories that have this commit as their head.
    return [
        int(pull["number"])
        for pull in check.get("pull_requests") or []
        if pull["base"]["repo"]["id"] == payload["repository"]["id"]
    ]


def _status(payload: Payload) -> list[Hint]:
    return [] if payload["state"] == "pending" else [_hint(payload, head=str(payload["sha"]))]


def _repository(payload: Payload) -> list[Hint]:
    return [_hint(payload)]


def _installation(payload: Payload) -> list[Hint]:
    lists = ("repositories", "repositories_added", "repositories_removed")
    return [_hint(payload, repository) for key in lists for repository in payload.get(key) or []]


_READERS: dict[str, Callable[[Payload], list[Hint]]] = {
    "issues": _thread,
    "issue_comment": _thread,
    "pull_request": _thread,
    "pull_request_review": _thread,
    "push": _push,
    "check_run": _check,
    "check_suite": _check,
    "status": _status,
    "merge_group": _repository,
    "repository": _repository,
    "installation": _installation,
    "installation_repositories": _installation,
}
