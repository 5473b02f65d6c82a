"""Who is alive, and which work has lost its owner."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, Double, cast, delete, extract, func, select, update

from taskpact.store.database import Database
from taskpact.store.inbox import ref_of
from taskpact.store.tables import runners, runs, wakes
from taskpact_policies.life.model import Ref


@dataclass(frozen=True)
class OpenRun:
    id: str
    ref: Ref
    runner: str | None


class Runners:
    def __init__(self, database: Database) -> None:
        self.database = database

    def beat(self, runner: str, home: str) -> None:
        """One process at a time holds a data folder, so any other with this home is dead."""
        with self.database.writing() as connection:
            connection.execute(delete(runners).where(runners.c.home == home))
            connection.execute(runners.insert().values(id=runner, home=home, seen_at=self._now()))

    def leave(self, runner: str) -> None:
        with self.database.writing() as connection:
            connection.execute(delete(runners).where(runners.c.id == runner))

    def survivors(self, silence_seconds: float) -> set[str]:
        """Forget the silent, and free the passes that they held."""
        with self.database.writing() as connection:
            silent = runners.c.seen_at < self._now() - silence_seconds
            connection.execute(delete(runners).where(silent))
            orphaned = wakes.c.holder.is_not(None) & wakes.c.holder.not_in(select(runners.c.id))
            connection.execute(update(wakes).where(orphaned).values(holder=None, lease=None))
            return set(connection.scalars(select(runners.c.id)))

    def open_runs(self) -> list[OpenRun]:
        with self.database.reading() as connection:
            rows = connection.execute(select(runs).where(runs.c.closed_at.is_(None)))
            return [OpenRun(row.id, ref_of(row.repo, row.number), row.runner) for row in rows]

    def _now(self) -> ColumnElement[float]:
        """The database's clock, since the machines' clocks may differ."""
        if self.database.is_sqlite:
            return (func.julianday("now", type_=Double) - 2440587.5) * 86400
        return cast(extract("epoch", func.clock_timestamp()), Double)
