import pytest

from taskpact_policies.spec import coherence
from taskpact_policies.spec.coherence import coherence_problems
from taskpact_policies.spec.reader import read_yaml
from tests.rules.samples import SPEC, graph, graph_task


def test_a_graph_is_read_and_its_dependencies_are_spelt_like_its_tasks():
    reading = read_yaml(graph(graph_task(1), graph_task(2, depends_on='[gc-1, "#12"]')))
    assert (reading.errors, reading.warnings) == ((), ())
    assert reading.spec.shared.requirements == {"R1": "It holds.", "R2": "It holds."}
    assert reading.spec.tasks[1].depends_on == ("GC-1", "#12")
    assert coherence_problems(reading.spec) == ()


@pytest.mark.parametrize(
    ("fields", "line", "field", "words"),
    [
        ({"outcome": None}, 26, "tasks[1].outcome", "`outcome` is missing"),
        ({"shippable": "maybe"}, 26, "tasks[1].shippable", "`true` or `false`"),
        ({"task_id": "gc-1"}, 16, "tasks[1].task_id", "repeats the id on line 4"),
        ({"owns": "[R2, R1]"}, 24, "tasks[1].owns[1]", "`R1` is owned by `GC-1` too"),
        ({"owns": "[R2, R9]"}, 24, "tasks[1].owns[1]", "`R9` is not a requirement"),
        ({"depends_on": "[GC-9]"}, 28, "tasks[1].depends_on[0]", "`GC-9` is not a task here"),
        ({"depends_on": "gc-2"}, 28, "tasks[1].depends_on", "`GC-2 -> GC-2`"),
    ],
)
def test_the_gate_rejects(fields, line, field, words):
    (error,) = read_yaml(graph(graph_task(1), graph_task(2, **fields))).errors
    assert (error.line, error.field) == (line, field)
    assert words in error.message


def test_the_gates_errors_come_together_with_those_of_the_fields():
    text = graph(
        graph_task(1, depends_on="GC-2", budget=None), graph_task(2, depends_on="GC-1", owns=None)
    )
    assert [error.message.split(";")[0] for error in read_yaml(text).errors] == [
        "`R2` has no owner",
        "`budget` is missing",
        "The dependencies are circular: `GC-1 -> GC-2 -> GC-1`",
        "`owns` is missing",
    ]


def test_the_gate_warns():
    wide = "{allowed_paths: [src], forbidden_paths: [src/part2]}"
    reading = read_yaml(
        graph(graph_task(1, shippable="no"), graph_task(2), graph_task(3, scope=wide))
    )
    assert [warning.message for warning in reading.warnings] == [
        "`GC-1` is not shippable on its own; it probably belongs with its neighbour.",
        "The paths of `GC-3` overlap those of `GC-1`, so they will run one after another.",
    ]


def test_a_single_task_owes_evidence_only_when_asked():
    spec = read_yaml(SPEC + "outcome: Totals match.\nshippable: false\n").spec
    assert [p.field for p in coherence_problems(spec)] == ["owns", "boundary", "rollbackable"]


@pytest.mark.parametrize(("path", "comparisons"), [("src/part{}", 0), ("src", 3 * 100 - 6)])
def test_a_hundred_tasks_are_not_compared_pair_by_pair(monkeypatch, path, comparisons):
    calls = []
    monkeypatch.setattr(coherence, "may_overlap", lambda a, b: calls.append(a) or True)
    scopes = [f"{{allowed_paths: [{path.format(n)}], forbidden_paths: [x]}}" for n in range(100)]
    reading = read_yaml(graph(*(graph_task(n, scope=s) for n, s in enumerate(scopes, 1))))
    assert (len(reading.spec.tasks), len(calls)) == (100, comparisons)
