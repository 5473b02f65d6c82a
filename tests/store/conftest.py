import pytest

from taskpact.settings import Settings
from taskpact.store.database import Database
from tests.support.postgres import Postgres


class Clock:
    now = 1000.0

    def __call__(self):
        return self.now


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path}/taskpact.db"


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as cluster:
        yield cluster


@pytest.fixture
def postgres_url(postgres):
    return Settings(database_url=postgres.new_database()).database()


@pytest.fixture(
    params=["sqlite", pytest.param("postgres", marks=pytest.mark.xdist_group("postgres"))]
)
def database(request):
    """Each kind of database is a parameter here, with a fixture that gives an empty one's URL."""
    database = Database.open(request.getfixturevalue(f"{request.param}_url"), Clock())
    yield database
    database.close()
