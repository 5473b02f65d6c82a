"""A consistent copy of a database that is in use."""

import os
import subprocess
from pathlib import Path

from sqlalchemy.exc import SQLAlchemyError

from taskpact.settings import SettingsError
from taskpact.store.database import Database


def back_up(url: str, target: Path) -> None:
    """The copy has its name only once it is whole."""
    if target.exists():
        raise SettingsError(f"{target} exists already; a backup never overwrites.")
    database, draft = Database(url), target.with_name(f"{target.name}.partial")
    try:
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600)
        (_copy if database.is_sqlite else _dump)(database, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
        database.close()


def _copy(database: Database, target: Path) -> None:
    if not Path(database.engine.url.database or "").is_file():
        raise SettingsError(f"There is no database at {database.engine.url.database}.")
    try:
        with database.reading() as connection:
            connection.exec_driver_sql("VACUUM INTO ?", (str(target),))
    except SQLAlchemyError as error:
        raise SettingsError(f"The backup failed: {getattr(error, 'orig', error)}.") from None


def _dump(database: Database, target: Path) -> None:
    url = database.engine.url
    # The password stays out of the command line, which every user of the machine can read.
    address = url._replace(drivername="postgresql", password=None).render_as_string()
    env = os.environ | ({"PGPASSWORD": url.password} if url.password else {})
    command = ["pg_dump", "--format=custom", "--no-password", f"--file={target}", address]
    try:
        done = subprocess.run(command, env=env, capture_output=True, text=True)
    except FileNotFoundError:
        raise SettingsError("A backup of PostgreSQL needs `pg_dump` on the PATH.") from None
    if done.returncode:
        raise SettingsError(f"The backup failed: {done.stderr.strip()}")
