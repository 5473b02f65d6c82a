"""How long a forge, or a proxy before it, asks us to stay away."""

import httpx

LONGEST_WAIT = 3600.0  # no limit lasts longer, so one wrong header cannot stop the bot for good


def retry_after(reply: httpx.Response) -> float | None:
    """None for a date too: the caller then backs off by its own rule."""
    seconds = reply.headers.get("retry-after", "")
    return min(float(seconds), LONGEST_WAIT) if seconds.isdecimal() else None
