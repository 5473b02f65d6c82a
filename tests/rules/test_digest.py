import hashlib

import pytest

from taskpact_policies.spec.digest import as_yaml, contract_hash, differences, digest, short
from taskpact_policies.spec.reader import read_yaml
from taskpact_policies.spec.schema import Feature, TaskSpec
from tests.rules.samples import SPEC, graph, graph_task, spec_with, task_of

ALONE = Feature()
TASK = task_of(SPEC)


def test_the_digest_is_the_sha256_of_canonical_json():
    canonical = (
        '{"task":{"acceptance":[{"cmd":"python -m unittest tests.test_money","expect":"all tests pass"},'
        '{"cmd":"python -m shop.total 2.665","expect":{"contains":["2.66"],"exit":0}}],'
        '"budget":{"max_minutes":25,"max_turns":40},'
        '"context":["shop/money.py already has to_cents(); use it."],'
        '"done_signal":"Say what changed and why.",'
        '"forbidden_moves":["Do not change the signature of total().","no-new-files"],'
        '"goal":"Invoice totals round half-cents to the even cent.",'
        '"scope":{"allowed_paths":["shop/money.py","tests/test_money.py"],'
        '"forbidden_paths":["shop/legacy/**"]},"task_id":"T-42"}}'
    )
    assert digest(ALONE, TASK) == hashlib.sha256(canonical.encode()).hexdigest()


def test_golden_values_hold_because_approvals_and_contracts_rest_on_them():
    spec = read_yaml(graph(graph_task(1))).spec
    assert short(digest(ALONE, TASK)) == "fab41e97e757"
    assert short(digest(ALONE, TASK, head="a" * 40)) == "637c781c891d"
    assert short(digest(spec.shared, spec.tasks[0])) == "af07d0a6727d"
    assert contract_hash("T-42", "Round", "d" * 64, "7-T-42", "pact/7-T-42") == (
        "eaef0cdda98568d11db6a6e19a40e32b542e85069f5362ed9a6b279032677500"
    )


def test_line_ends_and_key_order_do_not_count():
    first, rest = SPEC.split("\n", 1)
    assert digest(ALONE, task_of(f"{rest}{first}".replace("\n", "\r\n"))) == digest(ALONE, TASK)


def test_a_later_optional_field_does_not_count():
    class Later(TaskSpec):
        priority: int | None = None

    assert digest(ALONE, Later(**dict(TASK))) == digest(ALONE, TASK)


@pytest.mark.parametrize(
    ("line", "text"),
    [
        (1, "task_id: t-42"),
        (5, "  forbidden_paths: [shop/old/**]"),
        (10, "    expect: most tests pass"),
        (17, "budget: {max_turns: 40, max_minutes: 25, max_usd: 0.5}"),
        (18, "shippable: false"),
    ],
)
def test_every_value_counts(line, text):
    assert digest(ALONE, task_of(spec_with(line, text))) != digest(ALONE, TASK)


def test_differences_show_only_what_changed():
    new = Feature(decisions=("Use cents.",)), task_of(SPEC.replace("turns: 40", "turns: 400"))
    assert differences((ALONE, TASK), (ALONE, TASK)) == ""
    assert differences((ALONE, TASK), new).splitlines() == [
        "@@ -1 +1,3 @@",
        "+decisions:",
        "+- Use cents.",
        " task_id: T-42",
        "@@ -23,3 +25,3 @@",
        " budget:",
        "-  max_turns: 40",
        "+  max_turns: 400",
        "   max_minutes: 25",
    ]


def test_yaml_leaves_out_what_is_unset():
    assert as_yaml(TASK.budget) == "max_turns: 40\nmax_minutes: 25\n"
    assert as_yaml(ALONE) == ""
