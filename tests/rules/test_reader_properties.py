"""The readers take any text at all, and read back whatever was well written."""

from hypothesis import given, settings
from hypothesis import strategies as st

from taskpact_policies import globs
from taskpact_policies.commands import Mistake, Target, read_command
from taskpact_policies.spec.fields import GUIDES
from taskpact_policies.spec.reader import read_body

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)
DIGESTS = st.none() | st.text("0123456789abcdef", min_size=12, max_size=64)
TARGETS = st.builds(Target, task_id=st.text("aZ09_-", min_size=1, max_size=64), digest=DIGESTS)


@seeded
@given(
    st.lists(TARGETS, min_size=1, unique_by=lambda t: t.task_id.casefold()),
    st.sampled_from([" ", ", "]),
)
def test_an_approval_names_exactly_what_was_typed(targets, gap):
    typed = gap.join("@".join(filter(None, [t.task_id, t.digest])) for t in targets)
    assert read_command(f"/pact approve {typed}").targets == tuple(targets)


@seeded
@given(st.sampled_from(["/pact ", "/pact approve ", "/pact answer "]), st.text())
def test_whatever_follows_the_prefix_gets_a_command_or_a_short_reason(start, rest):
    found = read_command(start + rest)
    if isinstance(found, Mistake):
        assert "\n" not in found.reason
        assert len(found.reason) < 400
    elif found and start != "/pact ":
        assert found.name == start.split()[1]


@seeded
@given(st.text())
def test_any_text_in_a_spec_with_missing_fields_gives_errors(text):
    reading = read_body(f"```yaml\ntask_id: T-1\ngoal: {text}\n```")
    assert reading.spec is None
    assert reading.errors


@seeded
@given(
    st.lists(st.sampled_from([*"ab./\\*?[]{},!~ é", "..", "**"]), min_size=1)
    .map("".join)
    .filter(str.strip)
)
def test_an_accepted_path_is_bounded_and_stays_in_the_repository(text):
    try:
        pattern = GUIDES["allowed_paths"].rule(text)
    except ValueError:
        return
    forms = globs.expand(pattern)
    assert 1 <= len(forms) <= globs.MAX_ALTERNATIVES
    assert not pattern.startswith("/")
    assert not any(".." in form for form in forms)
    assert globs.matching("a/b", [pattern]) in (pattern, None)
