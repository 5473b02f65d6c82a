"""Where a repository's git data lives."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Remote:
    """The token travels in git's environment only, never in a URL or a config file."""

    url: str
    token: str | None = field(default=None, repr=False)
