"""The webhook route: check, hand to the sink, and only then answer."""

from collections.abc import Awaitable, Callable

from fastapi import APIRouter
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response

from taskpact_webhooks import github, signature
from taskpact_webhooks.hints import Hint

MAX_BYTES = 25 * 1024 * 1024  # GitHub sends nothing larger


def router(
    secret_for: Callable[[str], str | None], sink: Callable[[list[Hint]], Awaitable[None]]
) -> APIRouter:
    """`secret_for` takes a forge's name. `sink` returns once the hints are on disk."""

    async def receive(request: Request) -> Response:
        secret = secret_for("github")
        if not secret:
            return PlainTextResponse("No webhook secret is set: github.webhook_secret.", 503)
        signed = request.headers.get("x-hub-signature-256", "")
        if not signature.well_formed(signed):
            return PlainTextResponse("X-Hub-Signature-256 is missing or malformed.", 401)
        try:
            body = await _bounded_body(request)
            if body is None:
                return PlainTextResponse("The body is larger than 25 MB.", 413)
            if not signature.verify(secret, body, signed):
                return PlainTextResponse("The signature does not match the webhook secret.", 401)
            hints = github.hints(request.headers.get("x-github-event", ""), body)
        except (ClientDisconnect, github.Malformed) as error:
            return PlainTextResponse(str(error), 400)
        if hints:
            await sink(hints)
        return Response(status_code=202)

    routes = APIRouter()
    routes.add_route("/webhooks/github", receive, methods=["POST"])
    return routes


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
