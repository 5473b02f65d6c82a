"""Hints in, leased passes out."""

import secrets
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, case, delete, select, update

from taskpact.store.database import Database
from taskpact.store.tables import presses, pulls, repos, wakes
from taskpact_policies.life.model import Ref
from taskpact_webhooks.hints import Hint

WHOLE_REPO = 0
# The comment that brings a repository to our notice was written a little before we hear of it.
NOTICE_SECONDS = 300


@dataclass(frozen=True)
class Watched:
    key: str
    name: str
    installation: str | None
    watched_since: float
    cursor: str | None


@dataclass(frozen=True)
class Turn:
    """The lease on one pass."""

    ref: Ref
    lease: str
    serial: int
    failures: int


def ref_of(repo: str, number: int) -> Ref:
    forge, _, repo_id = repo.partition(":")
    return Ref(forge=forge, repo=repo_id, number=number)


def wake(database: Database, connection: Connection, refs: Iterable[tuple[str, int]]) -> None:
    now = database.clock()
    # Sorted, so that two transactions take their row locks in one order.
    rows = [
        {"repo": repo, "number": number, "due_at": now, "serial": 1, "failures": 0}
        for repo, number in sorted(set(refs))
    ]
    if rows:
        sooner = case((wakes.c.due_at < now, wakes.c.due_at), else_=now)
        upsert = database.insert(wakes).on_conflict_do_update(
            index_elements=["repo", "number"],
            set_={"due_at": sooner, "serial": wakes.c.serial + 1},
        )
        connection.execute(upsert, rows)


class Inbox:
    def __init__(self, database: Database) -> None:
        self.database = database
        # Forges stamp comments in whole seconds.
        self.born_at = float(database.constant("born_at", str(int(database.clock()))))

    def add(self, hints: Sequence[Hint]) -> None:
        with self.database.writing() as connection:
            # Locks are taken in one order everywhere: repositories, sorted, and then wakes.
            for _, hint in sorted({(h.forge, h.repo_id): h for h in hints}.items()):
                self._watch(connection, hint)
            woken = []
            for hint in hints:
                repo = f"{hint.forge}:{hint.repo_id}"
                for number in _numbers(connection, repo, hint):
                    woken.append((repo, number))
                    if hint.rerun_by:
                        press = self.database.insert(presses).values(
                            repo=repo, number=number, key=hint.key, login=hint.rerun_by
                        )
                        connection.execute(press.on_conflict_do_nothing())
            wake(self.database, connection, woken)

    def wake(self, repo: str, numbers: Iterable[int], cursor: str | None = None) -> None:
        """A poll's cursor moves in the transaction that stores what the poll found."""
        with self.database.writing() as connection:
            connection.execute(select(repos.c.key).where(repos.c.key == repo).with_for_update())
            if cursor:
                connection.execute(update(repos).where(repos.c.key == repo).values(cursor=cursor))
            wake(self.database, connection, ((repo, number) for number in numbers))

    def wake_repos(self) -> None:
        """The operator's settings, such as the lanes, may have changed while we were away."""
        with self.database.writing() as connection:
            keys = connection.scalars(select(repos.c.key))
            wake(self.database, connection, ((key, WHOLE_REPO) for key in keys))

    def watched(self, repo: str) -> Watched:
        with self.database.reading() as connection:
            row = connection.execute(select(repos).where(repos.c.key == repo)).one()
        return Watched(row.key, row.name, row.installation, row.watched_since, row.cursor)

    def presses(self, repo: str, numbers: Iterable[int]) -> list[tuple[int, str, str]]:
        query = select(presses.c.number, presses.c.key, presses.c.login).where(
            presses.c.repo == repo, presses.c.number.in_(list(numbers))
        )
        with self.database.reading() as connection:
            return [(number, key, login) for number, key, login in connection.execute(query)]

    def take(self, holder: str, most: int, in_use: Collection[str] = ()) -> list[Turn]:
        """`in_use` are the holder's leases. It may have more, if the answer to a take was lost."""
        stranded = (wakes.c.holder == holder) & wakes.c.lease.not_in(in_use)
        free = wakes.c.holder.is_(None) | stranded
        due = select(wakes).where(free, wakes.c.due_at <= self.database.clock())
        due = due.order_by(wakes.c.due_at).limit(most).with_for_update(skip_locked=True)
        with self.database.writing() as connection:
            turns = [
                Turn(ref_of(row.repo, row.number), secrets.token_hex(8), row.serial, row.failures)
                for row in connection.execute(due)
            ]
            for turn in turns:
                leased = update(wakes).where(_row(turn.ref)).values(holder=holder, lease=turn.lease)
                connection.execute(leased)
        return turns

    def failures(self, ref: Ref) -> int | None:
        """How many passes in a row have failed; None if no pass is owed."""
        with self.database.reading() as connection:
            return connection.scalars(select(wakes.c.failures).where(_row(ref))).first()

    def release(self, turn: Turn, again_at: float | None = None, failed: bool = False) -> None:
        """A hint that came during the pass leaves the next one due at once."""
        mine = _row(turn.ref) & (wakes.c.lease == turn.lease)
        quiet = mine & (wakes.c.serial == turn.serial)
        with self.database.writing() as connection:
            if again_at is None:
                connection.execute(delete(wakes).where(quiet))
            else:
                connection.execute(update(wakes).where(quiet).values(due_at=again_at))
            failures = turn.failures + 1 if failed else 0
            connection.execute(
                update(wakes).where(mine).values(holder=None, lease=None, failures=failures)
            )

    def _watch(self, connection: Connection, hint: Hint) -> None:
        since = max(self.born_at, self.database.clock() - NOTICE_SECONDS)
        address = {"name": hint.repo_name, "installation": hint.installation}
        row = self.database.insert(repos).values(
            key=f"{hint.forge}:{hint.repo_id}", watched_since=since, **address
        )
        connection.execute(row.on_conflict_do_update(index_elements=["key"], set_=address))


def holds(connection: Connection, turn: Turn) -> bool:
    query = select(wakes.c.lease).where(_row(turn.ref)).with_for_update()
    return bool(connection.scalar(query) == turn.lease)


def _row(ref: Ref) -> ColumnElement[bool]:
    return (wakes.c.repo == ref.repo_key) & (wakes.c.number == ref.number)


def _numbers(connection: Connection, repo: str, hint: Hint) -> list[int]:
    if hint.number is not None:
        return [hint.number]
    if hint.head:
        query = select(pulls.c.number).where(pulls.c.repo == repo, pulls.c.head == hint.head)
        return list(connection.scalars(query))
    if hint.branch and hint.branch.startswith("pact/"):
        number = hint.branch.removeprefix("pact/").partition("-")[0]
        return [int(number)] if number.isdecimal() and len(number) < 10 else [WHOLE_REPO]
    return [WHOLE_REPO]
