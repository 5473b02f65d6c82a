"""Coordinates for the board's two drawings. The templates turn them into SVG."""

from collections import Counter
from graphlib import CycleError, TopologicalSorter
from typing import Any

from taskpact.store.records import Row
from taskpact_policies.lifecycle.model import Pact
from taskpact_policies.lifecycle.status import status

WIDTH, HEIGHT = 600, 160
COLUMN, ROW = 190, 64


def plot(runs: list[Row]) -> dict[str, Any] | None:
    """Prompt tokens by turn, one line for each session, under that session's threshold."""
    sessions = [
        (began[0], turns)
        for run in runs
        if (began := _values(run, "session")) and (turns := _values(run, "turn"))
    ]
    if not sessions:
        return None
    top = max(max(threshold, *turns) for threshold, turns in sessions)
    count = sum(len(turns) for _, turns in sessions)
    step, drawn, at = WIDTH / count, [], 0
    for threshold, turns in sessions:
        points = [((at + n + 0.5) * step, HEIGHT * (1 - t / top), t) for n, t in enumerate(turns)]
        span = {"left": at * step, "right": (at + len(turns)) * step}
        drawn.append(
            {"points": points, "threshold": threshold, "y": HEIGHT * (1 - threshold / top), **span}
        )
        at += len(turns)
    return {"sessions": drawn, "top": top, "turns": count, "width": WIDTH, "height": HEIGHT}


def graph(pact: Pact) -> dict[str, Any] | None:
    """Each task one column to the right of the last that it depends on."""
    tasks = {task.key: task for task in pact.listed()}
    needs = {
        key: [n.lower() for n in task.terms.task.depends_on if n.lower() in tasks]
        if task.terms
        else []
        for key, task in tasks.items()
    }
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError:  # a finished task keeps the dependencies of an older spec
        return None
    depth: dict[str, int] = {}
    filled: Counter[int] = Counter()
    nodes: dict[str, dict[str, Any]] = {}
    for key in order:
        depth[key] = column = max((depth[other] + 1 for other in needs[key]), default=0)
        place = {"x": column * COLUMN + 2, "y": filled[column] * ROW + 2}
        nodes[key] = {"task": tasks[key], "state": status(pact, tasks[key]).state, **place}
        filled[column] += 1
    return {
        "nodes": nodes.values(),
        "edges": [(nodes[other], nodes[key]) for key in order for other in needs[key]],
        "width": len(filled) * COLUMN - 36,
        "height": max(filled.values(), default=0) * ROW - 12,
    }


def _values(run: Row, kind: str) -> list[int]:
    return [event["value"] for event in run["events"] if event["kind"] == kind]
