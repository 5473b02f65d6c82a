from collections import Counter

from taskpact_policies.evidence import Usage
from taskpact_policies.telemetry import Record, figures, shown


def task(lane, sessions, passed):
    return Record(
        {"lane": lane}, Counter(session=sessions), Usage(), {"integration": passed}, None, None
    )


def test_groups_come_with_sample_sizes_and_intervals():
    tasks = [task("a", 1, True), task("a", 2, True), task("a", 3, False), task("b", 5, True)]
    found = {(f.group, f.name): shown(f) for f in figures(tasks, "lane")}
    assert found["a", "sessions"] == "2.00 [0.00, 4.48], n=3"
    assert found["a", "first_pass_integration"] == "67% [21%, 94%], n=3"
    assert found["b", "sessions"] == "5.00, n=1"
    assert found["b", "reverted"] == "no data"
