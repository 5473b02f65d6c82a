"""One event, and the board, with 10,000 stored tasks beside 100."""

from functools import partial

import httpx2
from sqlalchemy import select

from benchmarks.figures import interleaved, ratio, spread, timed
from benchmarks.rig import WEB_TOKEN, Rig
from taskpact.store.tables import events, finished, pacts, pulls, runs, tasks

FIRST_COPY = 1_000_000


def fill(rig, size):
    """Copies of two real tasks: four in five are merged, and the rest await approval."""
    merged = rig.verified()
    rig.repo.merge(rig.repo.pulls()[0].number, "maya")
    rig.settle()
    waiting, _ = rig.open()
    numbers = range(FIRST_COPY, FIRST_COPY + size - 2)
    with rig.database.writing() as connection:

        def copy(table, changes):
            rows = connection.execute(select(table)).mappings().all()
            copies = [
                {**row, **changes(row, n)}
                for n in numbers
                for row in rows
                if row.get("pact", row.get("number", merged)) == (merged if n % 5 else waiting)
            ]
            connection.execute(table.insert(), copies)

        for table in (pacts, tasks, finished):
            copy(table, lambda row, n: {"number": n})
        copy(pulls, lambda row, n: {"pact": n, "number": FIRST_COPY + n, "head": f"{n:040}"})
        copy(runs, lambda row, n: {"number": n, "id": f"{row['id']}{n}"})
        copy(events, lambda row, n: {"id": None, "run": f"{row['run']}{n}"})
    assert rig.count(tasks) == size and rig.count(tasks, tasks.c.state == "done") > size * 0.75


def event(rig):
    return rig.open()[1]


def page(client, path, rig):
    return timed(lambda: client.get(rig.url + path).raise_for_status())


def main():
    headers = {"authorization": f"Bearer {WEB_TOKEN}"}
    with Rig() as small, Rig() as large, httpx2.Client(headers=headers, trust_env=False) as client:
        fill(small, 100)
        fill(large, 10_000)
        for what, trial, rounds in [
            ("the board", partial(page, client, "/"), 40),
            ("one event", event, 20),
            ("/metrics", partial(page, client, "/metrics"), 5),
            ("/stats", partial(page, client, "/stats"), 3),
        ]:
            trial(small), trial(large)
            few, many = interleaved(rounds, partial(trial, small), partial(trial, large))
            print(f"{what}: {ratio(many, few)}\n  100: {spread(few)}\n  10,000: {spread(many)}")


if __name__ == "__main__":
    main()
