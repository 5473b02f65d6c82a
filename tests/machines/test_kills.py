import pytest

from benchmarks.kills import FAULTS, ordeal


@pytest.mark.timeout(600)
def test_kills_a_stall_and_a_restart_of_the_database_lose_and_double_nothing(tmp_path):
    found = ordeal(tmp_path, tasks=6, runners=["a"], faults=FAULTS[:4], pause=0)
    assert (found["lost"], found["doubled"], found["runs"]["finished"]) == ([], [], found["tasks"])
    assert sum(found["faults"].values()) == 4
