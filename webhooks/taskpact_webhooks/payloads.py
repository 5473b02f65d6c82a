"""What the forges' payloads have in common."""

from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qs

from pydantic import TypeAdapter

from taskpact_webhooks.fields import Envelope
from taskpact_webhooks.hints import Hint

Payload = dict[str, Any]
Reader = Callable[[Payload], list[Hint]]

OUR_CHECKS = "taskpact/"
_BRANCHES = "refs/heads/"
_ENVELOPE = TypeAdapter(Envelope)


class Malformed(ValueError):
    """The body is not what the forge sends for this event."""


def read(reader: Reader | None, event: str, body: bytes) -> list[Hint]:
    payload = _decode(body)
    try:
        return reader(payload) if reader else []
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
        raise Malformed(f"The body lacks a field that every {event} event has.") from None


def hint(forge: str, payload: Payload, repository: Payload | None = None, **fields: Any) -> Hint:
    repository = repository or payload["repository"]
    installation = payload.get("installation")
    return Hint(
        forge=forge,
        repo_id=str(int(repository["id"])),
        repo_name=str(repository["full_name"]),
        installation=str(int(installation["id"])) if installation else None,
        **fields,
    )


def thread(forge: str, payload: Payload) -> list[Hint]:
    about = payload.get("issue") or payload["pull_request"]
    return [hint(forge, payload, number=int(about["number"]))]


def push(forge: str, payload: Payload) -> list[Hint]:
    ref = payload["ref"]
    if not ref.startswith(_BRANCHES):
        return []
    return [hint(forge, payload, branch=ref.removeprefix(_BRANCHES))]


def status(forge: str, payload: Payload) -> list[Hint]:
    return [] if payload["state"] == "pending" else [hint(forge, payload, head=str(payload["sha"]))]


def _decode(body: bytes) -> Payload:
    text = body.decode(errors="replace")  # a bad byte in a title must not lose the delivery
    try:
        if text.startswith("payload="):
            text = parse_qs(text)["payload"][0]
        return dict(_ENVELOPE.validate_json(text))
    except (KeyError, ValueError):
        raise Malformed("The body is not a JSON object of the kind that forges send.") from None
