import json

import pytest

from taskpact.agents import scribe
from taskpact.agents.external.history import take_down
from taskpact.agents.scribe import FULL, Scribe


def shown(taken):
    return [(entry.kind, entry.name, entry.text) for entry in taken.take()]


def test_an_edit_shows_as_a_diff_and_no_secret_is_kept():
    taken = Scribe(['s3cret"-value'])
    taken.call("edit", json.dumps({"path": "a", "old": "x\ny", "new": 'x\ns3cret"-value\ud800'}))
    taken.call("bash", "{not json")
    call, diff, broken = shown(taken)
    assert (call, broken) == (("call", "edit", "path: a"), ("call", "bash", "{not json"))
    assert diff[2].startswith("@@ -1,2 +1,2 @@\n x\n-y\n+") and "s3cret" not in diff[2]


def test_nothing_that_a_call_does_is_hidden():
    taken, lines = Scribe([]), [f"line {n}" for n in range(6000)]
    taken.call("bash", json.dumps({"command": "rm x #\rls"}))
    old = "\n".join(lines)
    taken.call("edit", json.dumps({"old": old, "new": old.replace("line 3000", "other")}))
    command, _, diff = shown(taken)
    assert command[2] == r"command: rm x #\rls"
    assert "\n-line 3000\n+other\n" in diff[2]


def test_a_transcript_is_bounded_and_says_so(monkeypatch):
    monkeypatch.setattr(scribe, "MAX_SESSION_BYTES", 50_000)
    taken = Scribe([])
    for _ in range(9):
        taken.note("result", "word " * 10_000)
    *kept, last = (text for _, _, text in shown(taken))
    assert (len(kept), max(map(len, kept)) <= scribe.MAX_ENTRY_BYTES, last) == (2, True, FULL)


LS = '{"cmd": "ls"}'
EARLIER = [{"role": "assistant", "content": "Old."}, {"role": "user", "content": "Go on."}]


@pytest.mark.parametrize(
    "messages",
    [
        [
            {"role": "assistant", "content": [{"type": "text", "text": "Look."}, {"type": "tool_use", "id": "1", "name": "sh", "input": {"cmd": "ls"}}, {"type": "tool_use", "id": "2", "name": "mcp__pact__ask", "input": {}}]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": [{"type": "text", "text": "a.py"}]}, {"type": "tool_result", "tool_use_id": "2", "content": "Ours."}]},
        ],
        [
            {"role": "assistant", "content": "Look.", "tool_calls": [{"id": "1", "function": {"name": "sh", "arguments": LS}}]},
            {"role": "tool", "tool_call_id": "1", "content": "a.py"},
        ],
        [
            {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Look."}]},
            {"type": "function_call", "call_id": "1", "name": "sh", "arguments": LS},
            {"type": "function_call_output", "call_id": "1", "output": "a.py"},
        ],
    ],
    ids=["anthropic", "chat", "responses"],
)  # fmt: skip
def test_a_programs_own_calls_are_read_from_its_next_request(messages):
    taken = Scribe([])
    taken.called.add("ask")
    take_down({"messages": [*EARLIER, *messages]}, taken)
    take_down({"input": "A bare prompt."}, taken)
    assert shown(taken) == [
        ("said", "", "Look."),
        ("call", "sh", "cmd: ls"),
        ("result", "", "a.py"),
    ]
