"""`taskpact backup` on PostgreSQL. SQLite's is in tests/formats."""

import subprocess
from contextlib import closing

import pytest

from taskpact.settings import Settings
from taskpact.store.database import Database
from tests.support.cli import taskpact
from tests.support.postgres import programs


@pytest.mark.xdist_group("postgres")
def test_a_dump_of_a_database_in_use_restores(postgres, postgres_url, tmp_path, monkeypatch):
    dump, empty = tmp_path / "taskpact.dump", postgres.new_database()
    monkeypatch.setenv("TASKPACT_DATABASE_URL", postgres_url)
    monkeypatch.setenv("PATH", str(programs()), prepend=":")
    with closing(Database.open(postgres_url)) as database:
        database.constant("early", "kept")
        assert taskpact("backup", dump).exit_code == 0
        database.constant("late", "kept")
    assert dump.stat().st_mode & 0o777 == 0o600

    subprocess.run(["pg_restore", "--no-owner", f"--dbname={empty}", dump], check=True)
    with closing(Database.open(Settings(database_url=empty).database())) as restored:
        assert [restored.constant(name, "new") for name in ("early", "late")] == ["kept", "new"]
