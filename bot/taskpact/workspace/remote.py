"""Where a repository's git data lives."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Remote:
    """The token travels in git's environment only, never in a URL or a config file."""

    url: str
    token: str | None = field(default=None, repr=False)
    aliases: tuple[str, ...] = ()  # other host names by which people know this forge
    # A token to read another repository of the same owner, by its name, if `token` cannot.
    sibling_token: Callable[[str], Awaitable[str | None]] | None = field(
        default=None, repr=False, compare=False
    )

    @property
    def is_local(self) -> bool:
        return not self.url.startswith(("http://", "https://"))
