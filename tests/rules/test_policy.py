import pytest

from taskpact_policies.policy import SETUP_INPUTS, Policy, read_policy
from taskpact_policies.scope import matches
from taskpact_policies.spec.schema import Check


@pytest.mark.parametrize("text", ["", "\n", "# setup: [make]\n", "---\n", "{}", "protected_paths:"])
def test_nothing_means_the_defaults(text):
    assert read_policy(text) == (Policy(), ())


def test_a_policy_is_read():
    policy, errors = read_policy(
        "setup: make deps\nintegration: {cmd: make test, expect: passes}\nprotected_paths: []\n"
        "review: no\nmax_attempts: 5\nlanes: {planner: strong}\nmerge: Auto\n"
    )
    assert errors == ()
    assert policy == Policy(
        setup=("make deps",),
        integration=(Check(cmd="make test", expect="passes"),),
        protected_paths=(),
        review=False,
        max_attempts=5,
        lanes={"planner": "strong"},
        merge="auto",
    )
    assert Policy.model_validate_json(policy.model_dump_json()) == policy


def test_every_error_comes_at_once():
    policy, errors = read_policy(
        "max_atempts: 3\nsetup:\n  - run: make\nlanes: {boss: x}\nmerge: y"
    )
    assert policy is None
    assert [(error.line, error.message) for error in errors] == [
        (1, "`max_atempts` is not a known key; did you mean `max_attempts`?"),
        (3, "Found a mapping; expected a list of shell commands."),
        (
            4,
            "`boss` is not a role; expected `implementer`, `reviewer`, `planner`, `test-lead`, `tester` or `hint`.",
        ),
        (5, "`y` does not fit here; expected `manual` or `auto`."),
    ]


def test_the_default_paths():
    protected = [
        ".taskpact/policy.yml",
        ".claude/skills/money/SKILL.md",
        ".github/workflows/ci.yml",
        ".gitea/workflows/ci.yml",
        ".forgejo/workflows/ci.yml",
        "CODEOWNERS",
        ".github/CODEOWNERS",
        "docs/CODEOWNERS",
    ]
    inputs = ["uv.lock", "pyproject.toml", "web/package.json", "requirements/dev.txt", "go.sum"]
    paths = [*protected, *inputs, "docs/index.md", ".github/FUNDING.yml", "src/lock.py"]
    assert [path for path in paths if matches(path, Policy().protected_paths)] == protected
    assert [path for path in paths if matches(path, SETUP_INPUTS)] == inputs


def test_a_policy_is_decoded_as_a_spec_is():
    text = "protected_paths: [données/]\n"
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert read_policy(text.encode(encoding))[0].protected_paths == ("données/",)
    policy, [problem] = read_policy(f"review: false\n{text}".encode("cp1252"))
    assert (policy, problem.line, "Save the file as UTF-8" in problem.message) == (None, 2, True)


def test_variables_and_services():
    policy, _ = read_policy("env: {N: 007, EMPTY: ''}\nservices: {db: {cmd: up, ready: true}}")
    assert (policy.env, policy.services["db"].ready) == ({"N": "007", "EMPTY": ""}, "true")
    _, problems = read_policy("env: {HOME: /, a-b: c}\nservices: {db: {cmd: up}, web: serve}")
    assert [p.field for p in problems] == [
        "env.HOME",
        "env.a-b",
        "services.db.ready",
        "services.web",
    ]
