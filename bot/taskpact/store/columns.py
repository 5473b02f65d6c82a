"""Which tasks stand in which of the board's columns."""

from sqlalchemy import Select, case, func, select

from taskpact.store.database import Database
from taskpact.store.records import Row
from taskpact.store.tables import repos, tasks

TITLES = {
    "person": "Needs a person",
    "ready": "Ready to merge",
    "progress": "In progress",
    "finished": "Finished",
}
_STATE = tasks.c.state
_URGENT = _STATE.in_(["blocked", "planning_mismatch"])
# Work that is left to people is `queued` like any other; only its reason tells them apart.
_BY_HAND = (_STATE == "queued") & tasks.c.reason.startswith("No agent works on it")
_COLUMN = case(
    (_STATE.in_(["done", "cancelled"]), "finished"),
    (_STATE == "verified", "ready"),
    (_URGENT | _STATE.in_(["pending_human", "invalid"]) | _BY_HAND, "person"),
    else_="progress",
).label("place")


class Columns:
    """`repo` is a name. It and `state` narrow the board, unless they are empty."""

    def __init__(self, database: Database, repo: str, state: str) -> None:
        self._database = database
        query = select(_COLUMN).join_from(tasks, repos, repos.c.key == tasks.c.repo)
        query = query.where(func.lower(repos.c.name) == repo.lower()) if repo else query
        self._tasks: Select[str] = query.where(tasks.c.state == state) if state else query

    def counts(self) -> dict[str, int]:
        query = self._tasks.add_columns(func.count()).group_by("place")
        with self._database.reading() as connection:
            return {row[0]: row[1] for row in connection.execute(query)}

    def cards(self, column: str, limit: int, offset: int) -> list[Row]:
        """Work that has come to a halt first, and then the latest to change."""
        query = self._tasks.add_columns(tasks, repos.c.name).where(_COLUMN.element == column)
        query = query.order_by(_URGENT.desc(), tasks.c.updated_at.desc(), tasks.c.key)
        with self._database.reading() as connection:
            return list(map(dict, connection.execute(query.limit(limit).offset(offset)).mappings()))
