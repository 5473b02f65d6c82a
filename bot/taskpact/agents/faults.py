"""Tells from an endpoint's answer why a request failed, who can mend it, and whether to retry."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from taskpact.agents.supervisor import ModelFault, Supervisor

MAX_DETAIL_CHARACTERS = 300
# A brief fault should not cost a whole context. Longer waits are the runner's to schedule.
RETRY_PAUSES = (1.0, 4.0)
MAX_PAUSE_SECONDS = 30

T = TypeVar("T")

# Gateways pass an upstream's words on under a status of their own, so the words decide.
_OVERFLOW = re.compile(
    r"context.?(length|window).?exceeded|maximum (context|model) length|prompt is too long"
    r"|exceeds?.(the )?(available )?context.(size|window|limit)",
    re.IGNORECASE,
)
_NO_CREDIT = re.compile(
    r"insufficient_quota|billing_error|credit balance|budget_exceeded|specified API usage limits",
    re.IGNORECASE,
)
_UNKNOWN_MODEL = re.compile(r"(invalid|unknown|not a valid|no such) model", re.IGNORECASE)
_TRANSIENT = (408, 409, 425, 429)


class TooSlow(ModelFault):
    """A request used up the lane's whole time-out, so trying again would not be quick."""


async def patiently(supervisor: Supervisor, request: Callable[[], Awaitable[T]]) -> T:
    pauses = list(RETRY_PAUSES)
    while True:
        try:
            async with supervisor.clock():
                return await request()
        except ModelFault as fault:
            if fault.cause == "settings" or isinstance(fault, TooSlow) or not pauses:
                raise
            usual = pauses.pop(0)
            pause = usual if fault.retry_after is None else fault.retry_after
            if pause > MAX_PAUSE_SECONDS:
                raise
        await asyncio.sleep(pause)


def is_overflow(status: int, body: str) -> bool:
    return status == 413 or bool(_OVERFLOW.search(body))


def fault_of(status: int, body: str, lane_name: str, retry_after: float | None) -> ModelFault:
    """`body` must be redacted already, since a part of it is quoted."""
    detail = " ".join(_sentence(body).split())[:MAX_DETAIL_CHARACTERS].rstrip(".")
    said = f"(HTTP {status}: {detail})" if detail else f"(HTTP {status})"

    def wrong(what: str, *settings: str) -> ModelFault:
        names = " and ".join(f"`lanes.{lane_name}.{name}`" for name in settings)
        return ModelFault("settings", f"The model endpoint {what} {said}. Check {names}.")

    if status == 402 or _NO_CREDIT.search(body):
        return wrong("says that the account has no credit", "api_key")
    if status in (401, 403):
        return wrong("refused the key", "api_key")
    if status == 404 or _UNKNOWN_MODEL.search(detail):
        return wrong("does not know the model or the path", "model", "base_url")
    if 300 <= status < 400:
        return wrong("redirects elsewhere", "base_url")
    if 400 <= status < 500 and status not in _TRANSIENT:
        return wrong("rejected the request", "model", "api")
    what = {200: "gave no usable answer", 429: "is limiting requests"}.get(status, "failed")
    return ModelFault("provider", f"The model endpoint {what} {said}.", retry_after)


def _sentence(body: str) -> str:
    """The message inside a JSON error, however it is wrapped."""
    node = None
    with suppress(ValueError):
        node = json.loads(body)
    while isinstance(node, dict):
        node = node.get("error") or node.get("message") or node.get("detail")
    return node if isinstance(node, str) else ""
