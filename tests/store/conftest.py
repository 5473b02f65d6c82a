import pytest

from taskpact.store.database import Database


class Clock:
    now = 1000.0

    def __call__(self):
        return self.now


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path}/taskpact.db"


@pytest.fixture(params=["sqlite"])
def database(request):
    """Each kind of database is a parameter here, with a fixture that gives an empty one's URL."""
    database = Database.open(request.getfixturevalue(f"{request.param}_url"), Clock())
    yield database
    database.close()
