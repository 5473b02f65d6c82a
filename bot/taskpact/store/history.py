"""What finished tasks used."""

from math import ceil

from sqlalchemy import Connection, select

from taskpact.store.database import Database
from taskpact.store.tables import finished
from taskpact_policies.history import Past
from taskpact_policies.life.model import Pact

RECENT = 100


def history(database: Database, repo: str) -> list[Past]:
    query = select(finished.c.document).filter_by(repo=repo).order_by(finished.c.at.desc())
    with database.reading() as connection:
        return [Past.model_validate_json(text) for text in connection.scalars(query.limit(RECENT))]


def remember(connection: Connection, before: Pact, after: Pact, now: float) -> None:
    merged = {key for key, change in before.changes.items() if change.merged}
    for key, change in after.changes.items():
        terms = after.tasks[key].terms if key in after.tasks else None
        if change.merged and key not in merged and terms and change.tally.sessions:
            task, spent = terms.task, change.tally.spent
            past = Past(
                title=task.heading,
                kind=task.kind,
                scope=task.scope,
                turns=spent.turns,
                minutes=ceil(spent.seconds / 60),
            )
            place = {"repo": after.ref.repo_key, "number": after.ref.number, "task": key}
            connection.execute(
                finished.insert().values(at=now, document=past.model_dump_json(), **place)
            )
