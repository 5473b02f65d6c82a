import pytest

from taskpact_policies import expectation
from taskpact_policies.evidence import Output
from taskpact_policies.expectation import command_as_run, describe, judge, missing_program
from taskpact_policies.spec.schema import Check, Expect


def output(text="", exit_code=0, stopped=None):
    return Output(exit_code=exit_code, text=text, seconds=3.2, stopped=stopped)


@pytest.mark.parametrize(
    ("expect", "got", "sentence"),
    [
        ({"contains": ["2.66"]}, output("2.67\n"), "printed `2.67`; expected `2.66`."),
        ({"contains": ["ok"]}, output(), "printed nothing; expected `ok`."),
        ({"contains": ["ok"]}, output("ok", 1), "exited 1; expected 0."),
        ({"exit": 2}, output(), "exited 0; expected 2."),
        ({"not_contains": ["a b"]}, output("\x1b[31ma\x1b[0m b"), "printed `a b`, which it must not."),
        ({"matches": ["^c$"]}, output("a\n`b`"), "printed 2 lines ending in `'b'`; expected a match for `^c$`."),
        ("passes", output(stopped="timeout"), "ran past its time limit and was stopped after 3 s."),
        ("passes", output(stopped="output_cap"), "printed more than the output cap and was stopped."),
    ],
)  # fmt: skip
def test_a_failure_says_what_was_seen(expect, got, sentence):
    verdict = judge(Check(cmd="make", expect=expect), got)
    assert (verdict.status, verdict.sentence) == ("failed", f"`make` {sentence}")
    assert (verdict.command, verdict.log, verdict.seconds) == ("make", got.text, 3.2)


def test_a_pass():
    expect = Expect(exit=1, contains=["a"], not_contains=["c"], matches=["^b$"])
    assert judge(Check(cmd="make", expect=expect), output("a\r\nb\r\n", 1)).passed
    assert describe(expect) == "exits 1, prints `a`, does not print `c` and matches `^b$`"


def test_prose_is_a_note():
    verdict = judge(Check(cmd="git diff --stat", expect="two files"), output())
    assert (verdict.status, verdict.command) == ("passed", 'git diff --stat "$TASKPACT_BASE"')
    assert [(c.status, c.sentence) for c in verdict.children] == [
        ("note", "Exit code 0 is taken to mean: two files")
    ]


def test_a_runaway_pattern_fails_the_check(monkeypatch):
    monkeypatch.setattr(expectation, "MATCH_SECONDS", 0.01)
    verdict = judge(Check(cmd="make", expect={"matches": ["^(a|aa)+$"]}), output("a" * 80 + "!"))
    assert verdict.sentence == "`make` printed output that `^(a|aa)+$` took too long to search."


@pytest.mark.parametrize(
    "marked",
    [
        "git diff --name-only§",
        "git diff --name-status§ | wc -l",
        "make && git --no-pager diff --stat§ -- src",
        "git diff --stat HEAD~1",
        "git diff --stat --cached",
        "git diff --exit-code",
        "grep 'git diff --stat' README.md",
    ],
)
def test_only_a_bare_diff_gets_the_base(marked):
    assert command_as_run(marked.replace("§", "")) == marked.replace("§", ' "$TASKPACT_BASE"')


@pytest.mark.parametrize(
    ("text", "exit_code", "program"),
    [
        ("bash: line 1: pytest: command not found\n", 127, "pytest"),
        ("a\n/usr/bin/bash: jq: command not found\n", 1, "jq"),
        ("bash: line 1: /opt/go/bin/go: No such file or directory\n", 127, "/opt/go/bin/go"),
        ("bash: line 1: ./check.sh: No such file or directory\n", 127, None),
        ("bash: line 1: /tmp/input: No such file or directory\n", 1, None),
        ("bash: line 1: jq: command not found\n", 0, None),
    ],
)
def test_missing_programs(text, exit_code, program):
    assert missing_program(output(text, exit_code)) == program
