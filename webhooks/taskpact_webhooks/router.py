"""The webhook routes: check, hand to the sink, and only then answer."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from starlette.requests import ClientDisconnect

from taskpact_webhooks import gitea, github, signature
from taskpact_webhooks.hints import Hint
from taskpact_webhooks.payloads import Malformed

MAX_BYTES = 25 * 1024 * 1024  # GitHub sends nothing larger


@dataclass(frozen=True)
class _Sender:
    forge: str
    hints: Callable[[str, bytes], list[Hint]]
    event_headers: tuple[str, ...]
    signature_headers: tuple[str, ...]
    omitted_prefix: str = ""


_SENDERS = (
    _Sender("github", github.hints, ("X-GitHub-Event",), ("X-Hub-Signature-256",)),
    _Sender(
        "gitea",
        gitea.hints,
        ("X-Gitea-Event", "X-Forgejo-Event"),
        ("X-Gitea-Signature", "X-Forgejo-Signature"),
        omitted_prefix="sha256=",
    ),
)


def webhook_router(
    secret_for: Callable[[str], str | None], sink: Callable[[list[Hint]], Awaitable[None]]
) -> APIRouter:
    """`secret_for` takes a forge's name. `sink` returns once the hints are on disk."""

    async def receive(sender: _Sender, request: Request) -> Response:
        secret = secret_for(sender.forge)
        if not secret:
            return PlainTextResponse(
                f"No webhook secret is set: {sender.forge}.webhook_secret.", 503
            )
        signed = sender.omitted_prefix + _header(request, sender.signature_headers)
        if not signature.well_formed(signed):
            return PlainTextResponse(f"{sender.signature_headers[0]} is missing or malformed.", 401)
        try:
            body = await _bounded_body(request)
            if body is None:
                return PlainTextResponse("The body is larger than 25 MB.", 413)
            if not signature.verify(secret, body, signed):
                return PlainTextResponse("The signature does not match the webhook secret.", 401)
            hints = sender.hints(_header(request, sender.event_headers), body)
        except (ClientDisconnect, Malformed) as error:
            return PlainTextResponse(str(error), 400)
        if hints:
            await sink(hints)
        return Response(status_code=202)

    router = APIRouter()
    for sender in _SENDERS:
        # A raw route: the signature is of the body's bytes, and nothing may parse them before it.
        router.add_route(f"/webhooks/{sender.forge}", partial(receive, sender), methods=["POST"])
    return router


def _header(request: Request, names: tuple[str, ...]) -> str:
    return next((request.headers[name] for name in names if name in request.headers), "")


async def _bounded_body(request: Request) -> bytes | None:
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > MAX_BYTES:
        return None
    chunks, size = [], 0
    async for chunk in request.stream():
        size += len(chunk)
        if size > MAX_BYTES:
            return None
        chunks.append(chunk)
    return b"".join(chunks)
