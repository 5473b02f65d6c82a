"""Read-only questions, for the board, the API and the command line."""

from collections import defaultdict
from collections.abc import Iterable
from operator import itemgetter
from typing import Any

from sqlalchemy import Executable, func, select

from taskpact.store.database import Database
from taskpact.store.records import Row, records_of, usage_of
from taskpact.store.tables import events, logs, pacts, repos, runners, runs, tasks, wakes
from taskpact_policies.evidence import Usage
from taskpact_policies.lifecycle.model import Pact
from taskpact_policies.telemetry import Record

_USAGE = [runs.c[name] for name in Usage().model_dump()]
# The two endings mean that a worker took the run, and handed it back untouched.
_STARTED = runs.c.started_at.is_not(None) & func.coalesce(runs.c.ending, "").not_in(
    ["recalled", "delayed"]
)


class Views:
    def __init__(self, database: Database) -> None:
        self.database = database

    def repos(self) -> dict[str, str]:
        return {row["key"]: row["name"] for row in self._all(select(repos).order_by(repos.c.name))}

    def tasks(
        self, repo: str | None = None, state: str | None = None, limit: int = 100, offset: int = 0
    ) -> list[Row]:
        """The latest to change first. `repo` is a name."""
        query = select(tasks, repos.c.name).join(repos, repos.c.key == tasks.c.repo)
        query = query.where(func.lower(repos.c.name) == repo.lower()) if repo else query
        query = query.where(tasks.c.state == state) if state else query
        return self._all(query.order_by(tasks.c.updated_at.desc()).limit(limit).offset(offset))

    def pact(self, repo: str, number: int) -> Pact | None:
        found = self._all(select(pacts.c.document).filter_by(repo=repo, number=number))
        return Pact.model_validate_json(found[0]["document"]) if found else None

    def runs(self, repo: str, number: int, change: str) -> list[Row]:
        """Those that started, each with its `events` and the names of its `logs`."""
        mine = select(runs).filter_by(repo=repo, number=number, change=change)
        found = self._all(mine.where(_STARTED).order_by(runs.c.opened_at))
        ids = [run["id"] for run in found]
        noted = self._all(select(events).where(events.c.run.in_(ids)).order_by(events.c.id))
        names = select(logs.c.id, logs.c.run, logs.c.command).where(logs.c.run.in_(ids))
        by_run = _grouped(noted, "run"), _grouped(self._all(names.order_by(logs.c.id)), "run")
        return [
            run | {"events": by_run[0][run["id"]], "logs": by_run[1][run["id"]]} for run in found
        ]

    def usage(self, repo: str, number: int) -> Usage:
        """Of all runs of an issue."""
        query = select(*_USAGE).filter_by(repo=repo, number=number)
        return usage_of(self._all(query))

    def log(self, log_id: int) -> Row | None:
        query = select(logs, runs.c.repo, runs.c.number).join(runs, runs.c.id == logs.c.run)
        return next(iter(self._all(query.where(logs.c.id == log_id))), None)

    def records(self, repo: str | None = None) -> list[Record]:
        started = select(
            *runs.c["id", "repo", "number", "change", "kind", "lane", "ending"], *_USAGE
        )
        of_change = _grouped(
            self._all(started.where(_STARTED).order_by(runs.c.opened_at)),
            "repo",
            "number",
            "change",
        )
        counted = select(events.c.run, events.c.kind).where(events.c.kind != "turn")
        of_run = _grouped(self._all(counted), "run")
        issues = _grouped(self.tasks(repo, limit=2**31 - 1), "repo", "number")
        return [
            record for rows in issues.values() for record in records_of(rows, of_change, of_run)
        ]

    def gauges(self) -> dict[str, list[Row]]:
        count = func.count().label("value")
        sums = (func.sum(runs.c[name]).label(name) for name in Usage().model_dump())
        return {
            "tasks": self._all(select(tasks.c.state, count).group_by(tasks.c.state)),
            "runs": self._all(
                select(runs.c.kind, runs.c.ending, count).group_by(runs.c.kind, runs.c.ending)
            ),
            "events": self._all(
                select(events.c.kind, count).where(events.c.kind != "turn").group_by(events.c.kind)
            ),
            "usage": self._all(
                select(runs.c.lane, *sums).where(runs.c.lane > "").group_by(runs.c.lane)
            ),
            "passes": self._all(select(count).select_from(wakes)),
            "runners": self._all(select(count).select_from(runners)),
        }

    def _all(self, query: Executable) -> list[Row]:
        with self.database.reading() as connection:
            return [dict(row) for row in connection.execute(query).mappings()]


def listed(row: Row) -> Row:
    """A task as `/api/tasks` and `taskpact status` give it."""
    keys = ("number", "task_id", "title", "state", "reason", "pr", "updated_at")
    return {"forge": row["repo"].partition(":")[0], "repo": row["name"]} | {k: row[k] for k in keys}


def _grouped(rows: Iterable[Row], *keys: str) -> dict[Any, list[Row]]:
    groups, key_of = defaultdict(list), itemgetter(*keys)
    for row in rows:
        groups[key_of(row)].append(row)
    return groups
