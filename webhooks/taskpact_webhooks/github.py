"""GitHub's payloads as hints. Only the fields in use are read, so the rest may change freely."""

import hashlib
from dataclasses import replace
from functools import partial

from taskpact_webhooks import payloads
from taskpact_webhooks.hints import Hint
from taskpact_webhooks.payloads import OUR_CHECKS, Payload, Reader

_RERUNS = ("rerequested", "requested_action")

_hint = partial(payloads.hint, "github")
_thread = partial(payloads.thread, "github")


def hints(event: str, body: bytes) -> list[Hint]:
    found = payloads.read(_READERS.get(event), event, body)
    # From the body alone: the delivery's id is not signed, and one press can arrive under two.
    return [replace(h, key=hashlib.sha256(body).hexdigest()) if h.rerun_by else h for h in found]


def _issue(payload: Payload) -> list[Hint]:
    """Our own comments and labels come back as events, and tell us nothing."""
    by_bot = (payload.get("sender") or {}).get("type") == "Bot"
    marked = ((payload.get("comment") or {}).get("body") or "").startswith("<!-- taskpact:")
    echoes = ("created", "edited") if marked else ("labeled", "unlabeled")
    return [] if by_bot and payload.get("action") in echoes else _thread(payload)


def _pull(payload: Payload) -> list[Hint]:
    """Nor does what we did to a PR of our own."""
    pull, sender = payload["pull_request"], payload.get("sender") or {}
    by_author = sender.get("login") == (pull.get("user") or {}).get("login")
    ours = sender.get("type") == "Bot" and "<!-- taskpact:" in (pull.get("body") or "")
    return [] if by_author and ours else _thread(payload)


def _push(payload: Payload) -> list[Hint]:
    """If another bot pushes to a branch of ours, the event of its PR says so."""
    by_bot = (payload.get("sender") or {}).get("type") == "Bot"
    ours = by_bot and payload["ref"].startswith("refs/heads/pact/")
    return [] if ours else payloads.push("github", payload)


def _check(payload: Payload) -> list[Hint]:
    check = payload.get("check_run") or payload["check_suite"]
    ours = check.get("name", "").startswith(OUR_CHECKS)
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


def _repository(payload: Payload) -> list[Hint]:
    return [_hint(payload)]


def _installation(payload: Payload) -> list[Hint]:
    lists = ("repositories", "repositories_added", "repositories_removed")
    return [_hint(payload, repository) for key in lists for repository in payload.get(key) or []]


_READERS: dict[str, Reader] = {
    "issues": _issue,
    "issue_comment": _issue,
    "pull_request": _pull,
    "pull_request_review": _thread,
    "push": _push,
    "check_run": _check,
    "check_suite": _check,
    "status": partial(payloads.status, "github"),
    "merge_group": _repository,
    "repository": _repository,
    "installation": _installation,
    "installation_repositories": _installation,
}
