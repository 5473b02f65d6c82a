import pytest

from taskpact_policies.policy import read_policy
from tests.rules.samples import spec_with, task_of

TASK = task_of(spec_with(4, "  allowed_paths: [shop/**]"))


@pytest.mark.parametrize(
    ("kinds", "word"), [(["bugfix"], "fix"), (["bugfix", "feature"], "feat"), ([None], "chore")]
)
def test_a_subject_follows_the_template_and_a_title_stays_text(kinds, word):
    policy, _ = read_policy('commits: {subject: "{type}({task_id}): {title}"}')
    tasks = [TASK.but(kind=kind) for kind in kinds]
    assert policy.commits.subject_of(tasks, "T-1", "Use {type}") == f"{word}(T-1): Use {{type}}"


def test_an_unknown_field_in_the_template_is_refused():
    _, [error] = read_policy('commits: {subject: "{kind}: {title}"}')
    assert "is not a template" in error.message
