"""Tells what a failed model request means, and who can mend it."""

import re
from collections.abc import Callable

from pydantic_ai import exceptions as errors

from taskpact.agents.supervisor import ModelFault

MAX_DETAIL_CHARACTERS = 300

# Gateways pass an upstream's words on under a status and a code of their own.
_OVERFLOW = re.compile(
    r"context.?length.?exceeded|maximum context length|context.?window.?exceeded"
    r"|exceeds? the (available )?context (size|window)|exceed.context.(size|limit)"
    r"|prompt is too long|maximum model length|request_too_large",
    re.IGNORECASE,
)
_UNKNOWN_MODEL = re.compile(r"(invalid|unknown|not a valid|no such) model", re.IGNORECASE)


def is_overflow(error: errors.AgentRunError) -> bool:
    return (
        isinstance(error, errors.ModelContextWindowExceededError)
        or _status(error) == 413
        or bool(_OVERFLOW.search(str(getattr(error, "body", ""))))
    )


def fault_of(
    error: errors.AgentRunError, lane_name: str, redacted: Callable[[str], str]
) -> ModelFault:
    status = _status(error)
    detail = " ".join(redacted(_words(getattr(error, "body", None))).split())
    facts = [f"HTTP {status}" if status else "", detail[:MAX_DETAIL_CHARACTERS]]
    said = f" ({': '.join(filter(None, facts))})" if any(facts) else ""

    def check(what: str, *settings: str) -> str:
        names = " and ".join(f"`lanes.{lane_name}.{name}`" for name in settings)
        return f"The model endpoint {what}{said}." + (f" Check {names}." if names else "")

    if isinstance(error, errors.ModelQuotaExceededError) or status == 402:
        return ModelFault("settings", check("says that the account has no credit", "api_key"))
    if status in (401, 403):
        return ModelFault("settings", check("refused the key", "api_key"))
    if status == 404 or (status == 400 and _UNKNOWN_MODEL.search(detail)):
        return ModelFault("settings", check("does not know the model or path", "model", "base_url"))
    if 300 <= status < 500 and status not in (408, 409, 425, 429):
        return ModelFault("settings", check("rejected the request", "model", "base_url", "api"))
    if isinstance(error, errors.ModelTimeoutError | errors.ModelRequestTimeout):
        return ModelFault("provider", check("did not answer in time"))
    if isinstance(error, errors.ModelConnectionError):
        return ModelFault("provider", check("could not be reached", "base_url"))
    what = {0: "gave no usable answer", 429: "is limiting requests"}.get(status, "failed")
    return ModelFault("provider", check(what), getattr(error, "retry_after", None))


def _status(error: errors.AgentRunError) -> int:
    return error.status_code if isinstance(error, errors.ModelHTTPError) else 0


def _words(body: object) -> str:
    """The sentence inside an error body, however it is wrapped."""
    if isinstance(body, dict):
        return _words(body.get("error") or body.get("message") or body.get("detail"))
    return body if isinstance(body, str) else ""
