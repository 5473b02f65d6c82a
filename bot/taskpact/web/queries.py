"""Query parameters. They are read as text, so that a wrong one gets a sentence and a 400."""

from typing import Annotated, get_args

from fastapi import Depends, HTTPException

from taskpact_policies.lifecycle.status import State
from taskpact_policies.phrases import series

MAX_LIMIT = 1000


async def _state(state: str = "") -> str:
    if state and state not in get_args(State):
        raise HTTPException(400, f"`state` must be {series(get_args(State), 'or')}.")
    return state


async def _limit(limit: str = "") -> int:
    return min(_whole("limit", limit), MAX_LIMIT) if limit else MAX_LIMIT


async def _offset(offset: str = "") -> int:
    return _whole("offset", offset) if offset else 0


def _whole(name: str, text: str) -> int:
    if not (text.isascii() and text.isdecimal() and len(text) < 10):
        raise HTTPException(400, f"`{name}` must be a whole number of up to nine digits.")
    return int(text)


KnownState = Annotated[str, Depends(_state)]
Limit = Annotated[int, Depends(_limit)]
Offset = Annotated[int, Depends(_offset)]
