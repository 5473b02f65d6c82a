"""Takes down a session, redacted and within bounds."""

import json
from collections.abc import Sequence
from difflib import unified_diff
from typing import Any

from taskpact.agents.output import readable
from taskpact_policies.redact import excerpt
from taskpact_policies.transcript import Entry, Kind

MAX_ENTRY_BYTES = 20_000
MAX_SESSION_BYTES = 2_000_000
MAX_TURN_ENTRIES = 200
FULL = "[The transcript is full. From here on it has only each turn's tokens and cost.]"
# What an edit replaces, and with what, as the built-in agent and Claude Code name them.
_EDITS = (("old", "new"), ("old_string", "new_string"), ("", "content"))


class Scribe:
    def __init__(self, secrets: Sequence[str]) -> None:
        self._secrets, self._room = secrets, MAX_SESSION_BYTES
        self._entries: list[Entry] = []

    def note(self, kind: Kind, text: str, name: str = "") -> None:
        if self._room <= 0 or len(self._entries) >= MAX_TURN_ENTRIES or not (text.strip() or name):
            return
        entry = Entry(kind=kind, name=self._safe(name)[:100], text=self._safe(text))
        self._room -= len(entry.text.encode()) + len(entry.name)
        self._entries.append(entry if self._room > 0 else Entry(kind="told", text=FULL))

    def call(self, name: str, arguments: str) -> None:
        given = _fields(arguments)
        old, new = next(((a, b) for a, b in _EDITS if b in given), ("", ""))
        sides = [self._safe(str(given.pop(side, ""))).splitlines() for side in (old, new) if new]
        texts = {k: v if isinstance(v, str) else json.dumps(v) for k, v in given.items()}
        self.note("call", "\n".join(f"{k}: {v}" if k else v for k, v in texts.items()), name)
        if sides:
            self.note("diff", "\n".join(list(unified_diff(sides[0], sides[1], lineterm=""))[2:]))

    def take(self) -> tuple[Entry, ...]:
        taken, self._entries = tuple(self._entries), []
        return taken

    def _safe(self, text: str) -> str:
        plain = readable(text.encode(errors="replace").decode())
        return excerpt(plain, self._secrets, MAX_ENTRY_BYTES)


def _fields(arguments: str) -> dict[str, Any]:
    try:
        given = json.loads(arguments)
    except (ValueError, RecursionError):
        given = None
    return given if isinstance(given, dict) else {"": arguments}
