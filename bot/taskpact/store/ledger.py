"""What all runners share about models: which lanes are free, and what each day has cost."""

from collections.abc import Mapping

from sqlalchemy import Connection, func, select, update

from taskpact.store.database import Database
from taskpact.store.tables import lanes, runs, spending
from taskpact_policies.evidence import Usage

DAY = 86400


class Ledger:
    def __init__(self, database: Database) -> None:
        self.database = database

    def take_lane(self, run_id: str, limits: Mapping[str, int | None]) -> tuple[str | None, float]:
        """The first of these lanes that is neither cooling nor full, or when one stops cooling."""
        now = self.database.clock()
        with self.database.writing() as connection:
            for name in sorted(limits):
                self.database.put(connection, lanes, {"name": name, "cool_until": 0})
            query = select(lanes).where(lanes.c.name.in_(limits)).order_by(lanes.c.name)
            cool = {row.name: row.cool_until for row in connection.execute(query.with_for_update())}
            for name, limit in limits.items():
                busy = select(func.count()).where(runs.c.lane == name, runs.c.closed_at.is_(None))
                if cool[name] <= now and (limit is None or (connection.scalar(busy) or 0) < limit):
                    connection.execute(update(runs).where(runs.c.id == run_id).values(lane=name))
                    return name, 0
        return None, min(cool.values()) - now

    def cool(self, name: str, seconds: float) -> None:
        until = self.database.clock() + seconds
        later = update(lanes).where(lanes.c.name == name, lanes.c.cool_until < until)
        with self.database.writing() as connection:
            connection.execute(later.values(cool_until=until))

    def today(self, repo: str) -> tuple[float, int]:
        """Dollars and tokens since midnight UTC."""
        day = int(self.database.clock() // DAY)
        query = select(spending.c.usd, spending.c.tokens).filter_by(repo=repo, day=day)
        with self.database.reading() as connection:
            row = connection.execute(query).first()
        return (row.usd, row.tokens) if row else (0, 0)


def charge(
    database: Database, connection: Connection, repo: str, run_id: str, usage: Usage
) -> None:
    tokens = usage.prompt_tokens + usage.output_tokens
    day = database.insert(spending).values(
        repo=repo, day=int(database.clock() // DAY), usd=usage.usd, tokens=tokens
    )
    sums = {"usd": spending.c.usd + usage.usd, "tokens": spending.c.tokens + tokens}
    connection.execute(day.on_conflict_do_update(index_elements=["repo", "day"], set_=sums))
    totals = {name: runs.c[name] + amount for name, amount in usage}
    connection.execute(update(runs).where(runs.c.id == run_id).values(**totals))
