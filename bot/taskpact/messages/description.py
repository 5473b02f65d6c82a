"""A PR's title and description, which the bot shares with people. Their edits stay."""

import hashlib
import re

MAX_CHARACTERS = 65_000
_BEGIN = "<!-- taskpact:description {} The bot rewrites this part; write above or below it. -->"
_END = "<!-- taskpact:end -->"
_OURS = re.compile(rf"(?s)<!-- taskpact:description (\w+) (?:(?!\n<!-- taskpact:).)*\n{_END}")
_UNMARKED = re.compile(  # as the first release wrote it
    r"(?s)\A\*\*.{0,3000}? The spec and its status are in #\d+\."
    r"(.*\n\nCost: \d[^\n]*)?(\n\nCloses #\d+)?"
)


def described(title: str, body: str, old_title: str = "", old_body: str = "") -> tuple[str, str]:
    """Our title and body, put into those that the PR has now."""
    old_body = old_body.replace("\r\n", "\n").strip()
    marked = _OURS.search(old_body)
    renamed = old_title and old_title != title and not (marked and marked[1] == _mark(old_title))
    ours = f"{_BEGIN.format(_mark(title))}\n{body}\n{_END}"
    if found := marked or _UNMARKED.match(old_body):
        whole = old_body[: found.start()] + ours + old_body[found.end() :]
    else:
        whole = f"{old_body}\n\n{ours}".strip()
    return old_title if renamed else title, whole if len(whole) <= MAX_CHARACTERS else old_body


def _mark(title: str) -> str:
    return hashlib.sha256(title.encode()).hexdigest()[:8]
