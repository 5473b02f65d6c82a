import json

import pytest

from taskpact.messages.checks import verdict_showing
from taskpact.messages.markdown import MAX_BYTES, bullets, code_block, document, table
from taskpact_policies import globs
from taskpact_policies.evidence import Verdict
from taskpact_policies.spec import document as limits
from taskpact_policies.spec import fields, reader
from tests.rules.samples import graph, graph_task
from tests.support import shop

pytestmark = pytest.mark.timeout(60)


def allowing(paths):
    return shop.SPEC.replace('[shop/rounding.txt, "tests/**"]', json.dumps(paths))


def names(count):
    return [f"p{n}" for n in range(count)]


TENFOLD = {
    "bytes": (f"{shop.SPEC}why: {'x' * 10 * limits.MAX_BYTES}\n", "256 KiB"),
    "depth": (
        f"{shop.SPEC}why: {'[' * 10 * limits.MAX_DEPTH}{']' * 10 * limits.MAX_DEPTH}\n",
        "32",
    ),
    "nodes": (f"{shop.SPEC}context: [{'a,' * 10 * limits.MAX_NODES}]\n", "256 KiB"),
    "nodes that fit": (f"{shop.SPEC}context: [{'a,' * 5 * limits.MAX_NODES}]\n", "20,000"),
    "tasks": (
        "tasks:\n" + "".join(f"  - task_id: {n}\n" for n in names(10 * reader.MAX_TASKS)),
        "100",
    ),
    "paths": (allowing(names(10 * reader.MAX_TASK_PATHS)), "500"),
    "paths in all": (
        graph(*(graph_task(n, scope=f"{{allowed_paths: [{'a,' * 500}]}}") for n in range(60))),
        "20,000",
    ),
    "path length": (allowing(["x" * 10 * fields.MAX_PATH]), "1024"),
    "alternatives": (
        allowing([f"{{{','.join('abcdefghij')}}}{{{','.join(names(globs.MAX_ALTERNATIVES))}}}"]),
        "64",
    ),
    "regex": (shop.SPEC.replace("contains: [half-even]", "matches: ['a{100000}']"), "too large"),
}


@pytest.mark.parametrize("limit", TENFOLD)
def test_a_spec_at_ten_times_a_limit_is_told_the_limit(limit):
    spec, words = TENFOLD[limit]
    reading = reader.read_body(shop.body(spec))
    assert reading.spec is None
    assert words in reading.errors[0].message


def test_a_huge_list_of_failures_shortens_and_counts_the_rest():
    failures = [Verdict(status="failed", sentence=f"Failure {n}: {'x' * 1900}") for n in range(80)]
    summary = verdict_showing(Verdict(status="failed", sentence="No.", children=failures)).summary
    shown = summary.count("- Failure ")
    assert "- Failure 0: " in summary
    assert f"_Cut to fit: {80 - shown} more not shown._" in summary
    assert len(summary.encode()) <= MAX_BYTES


def test_tables_and_headed_lists_shorten_but_a_fence_is_never_cut_open():
    items = ["x" * 100] * 20
    cut = "\n\n_Cut to fit: 18 more not shown._"
    assert document(f"Why:\n{bullets(items)}", limit=800) == f"Why:\n{bullets(items[:2])}{cut}"
    rows = [[item] for item in items]
    assert document(table("A", rows), limit=800) == table("A", rows[:2]) + cut
    assert document(code_block(bullets(items)), limit=800) == "_Cut to fit: 1 more not shown._"
