"""Which phases a workflow has, and which tools a role may have."""

import pytest

from taskpact.agents.roles import RoleError, load_role, parse_role
from taskpact_policies.policy import read_policy
from taskpact_policies.workflow import phases


@pytest.mark.parametrize("kind", ["bugfix", "small"])
def test_small_work_skips_the_design_phases(kind):
    skipped = {p.name for p in phases(["thorough"])} - {p.name for p in phases(["thorough"], kind)}
    assert skipped == {"sizing", "questions", "design", "design-check"}


@pytest.mark.parametrize(
    ("workflow", "message"),
    [
        ("thorogh", "is no workflow or phase"),
        ("[design]", "Expected the phase `implementation`"),
        ("[lean, {name: x}]", "needs a `role` or a `cmd`"),
        ("[lean, lean]", "Two phases have one name"),
    ],
)
def test_a_bad_workflow_is_an_error_of_the_policy(workflow, message):
    policy, problems = read_policy(f"workflow: {workflow}")
    assert (policy, message in problems[0].message) == (None, True)


@pytest.mark.parametrize(
    ("name", "tools", "message"),
    [
        ("implementer", "echo, finish, ask, write, propose", "may not have `propose`"),
        ("planner", "propose, decide, report, ask, edit", "may not have `edit`"),
        ("test-lead", "report, ask, write", "may not have `write`"),
        ("tester", "finish, ask, verdict", "may not have `verdict`"),
        ("reviewer", "read", "must include `verdict`"),
    ],
)
def test_a_role_that_asks_for_both_is_refused(name, tools, message):
    with pytest.raises(RoleError, match=message):
        parse_role(
            f"---\r\ntools: {tools}\r\nclosing: {load_role(name).closing}\r\n---\r\nHello.", name
        )
