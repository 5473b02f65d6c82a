import json
from dataclasses import replace

import pytest

from taskpact_webhooks import github
from taskpact_webhooks.hints import Hint

SHOP = {"id": 7, "full_name": "acme/shop"}
COMMON = {"repository": SHOP, "installation": {"id": 3}, "sender": {"login": "maya"}}
OURS = {"name": "taskpact/verifier", "external_id": "12:abc", "head_sha": "h", "pull_requests": []}
PULLS = [{"number": 5, "base": {"repo": {"id": 7}}}, {"number": 6, "base": {"repo": {"id": 8}}}]
THEIRS = OURS | {"name": "lint", "pull_requests": PULLS}
SUITE = {"head_sha": "h", "pull_requests": PULLS}
BOT = {"login": "taskpact[bot]", "type": "Bot"}
OUR_PULL = {"number": 13, "user": BOT, "body": "<!-- taskpact:description"}
FORK_SUITE = {"head_sha": "h", "pull_requests": []}


def hints(event, payload):
    return github.hints(event, json.dumps(COMMON | payload).encode())


@pytest.mark.parametrize(
    ("event", "payload", "expected"),
    [
        ("issue_comment", {"issue": {"number": 12}}, [{"number": 12}]),
        ("pull_request_review", {"pull_request": {"number": 13}}, [{"number": 13}]),
        ("push", {"ref": "refs/heads/pact/12-T-1"}, [{"branch": "pact/12-T-1"}]),
        ("push", {"ref": "refs/heads/pact/12-T-1", "sender": BOT}, []),
        ("push", {"ref": "refs/heads/main", "sender": BOT}, [{"branch": "main"}]),
        ("pull_request", {"pull_request": OUR_PULL, "sender": BOT}, []),
        ("pull_request", {"pull_request": OUR_PULL, "sender": BOT | {"login": "x"}}, [{"number": 13}]),
        ("push", {"ref": "refs/tags/v1"}, []),
        ("push", {"ref": "refs/taskpact/runs/1"}, []),
        ("repository", {"action": "renamed"}, [{}]),
        ("installation", {"repository": None, "repositories": [SHOP]}, [{}]),
        ("installation", {"repository": None, "action": "suspend"}, []),
        ("installation_repositories", {"repository": None, "repositories_removed": [SHOP]}, [{}]),
        ("status", {"state": "pending", "sha": "h"}, []),
        ("status", {"state": "failure", "sha": "h"}, [{"head": "h"}]),
        ("merge_group", {"merge_group": {"head_sha": "h"}}, [{}]),
        ("check_run", {"action": "created", "check_run": OURS}, []),
        ("check_run", {"action": "completed", "check_run": OURS}, []),
        ("check_run", {"action": "completed", "check_run": THEIRS}, [{"number": 5, "head": "h"}]),
        ("check_run", {"action": "rerequested", "check_run": OURS}, [{"number": 12, "head": "h", "rerun_by": "maya"}]),
        ("check_suite", {"action": "requested", "check_suite": SUITE}, []),
        ("check_suite", {"action": "rerequested", "check_suite": SUITE}, [{"number": 5, "head": "h", "rerun_by": "maya"}]),
        ("check_suite", {"action": "rerequested", "check_suite": FORK_SUITE}, [{"head": "h", "rerun_by": "maya"}]),
    ],
)  # fmt: skip
def test_what_an_event_hints_at(event, payload, expected):
    found = hints(event, payload)
    assert [replace(hint, key="") for hint in found] == [
        Hint("github", "7", "acme/shop", "3", **fields) for fields in expected
    ]
    assert all(bool(hint.key) == bool(hint.rerun_by) for hint in found)


def test_a_press_keeps_its_key_when_redelivered_and_the_next_has_another():
    def press(run):
        return hints("check_run", {"action": "rerequested", "check_run": OURS | {"id": run}})[0].key

    assert press(1) == press(1) != press(2)


@pytest.mark.parametrize(("sender", "count"), [("Bot", 0), ("User", 1)])
def test_our_own_comment_is_no_news_but_a_persons_edit_of_it_is(sender, count):
    edit = {"action": "edited", "issue": {"number": 5}, "comment": {"body": "<!-- taskpact:status"}}
    assert len(hints("issue_comment", edit | {"sender": {"type": sender}})) == count
