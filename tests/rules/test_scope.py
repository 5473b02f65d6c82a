import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from taskpact_policies import globs
from taskpact_policies.evidence import FileChange
from taskpact_policies.policy import Policy
from taskpact_policies.scope import AllowedPaths, is_test_path, matches
from taskpact_policies.spec.overlap import may_overlap
from taskpact_policies.spec.schema import Scope
from tests.rules.samples import SPEC, task_of

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=300)


def scope(allowed, forbidden=""):
    return Scope(allowed_paths=allowed.split(), forbidden_paths=forbidden.split())


def allowed(*scopes, **policy):
    return AllowedPaths.of([task_of(SPEC).but(scope=each) for each in scopes], Policy(**policy))


@pytest.mark.parametrize(
    ("pattern", "inside", "outside"),
    [
        ("README.md", "README.md", "docs/README.md"),
        ("src", "src/a/b.py", "src2/a.py"),
        ("src/", "src/.env", "Src/a.py"),
        ("src/*.py", "src/.a.py", "src/a/b.py"),
        ("src/*", "src/a/b.py", "src"),
        ("*/**", "src/a.py", "a.py"),
        ("**/*.md", "a.md", "a.mdx"),
        ("a/**/b", "a/b/c", "a/c"),
        ("legacy/**", "legacy", "legacy.py"),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", "app/id/page.tsx"),
        ("app/[...slug]/*.tsx", "app/[...slug]/page.tsx", "app/[id]/page.tsx"),
        ("{src/a,lib}/*.{py,md}", "src/a/x.md", "src/x.md"),
        ("{{name}}/{a,b}", "{{name}}/{a,b}", "name/c"),
        ("cafe\u0301", "café/menu.md", "cafe/menu.md"),
        ("v[^0-4]?", "v5x", "v4x"),
        ("a/*.py", "a/new\nline.py", "a/b.py\n"),
    ],
)
def test_globs(pattern, inside, outside):
    assert (matches(inside, [pattern]), matches(outside, [pattern])) == (True, False)


@pytest.mark.parametrize(
    "pattern", ["*a" * 200 + "b", "**/a*/" * 50 + "b", "{a,b}" * 100, "{1..9999999999}"]
)
def test_hostile_globs_end(pattern):
    assert not matches("/".join(["a" * 250] * 60), [pattern])


@pytest.mark.parametrize(
    ("path", "refusal"),
    [
        ("shop/money.py", None),
        ("CHANGELOG.md", None),
        ("setup.py", "is outside the allowed paths"),
        ("shop/legacy/NEWS.md", "is forbidden by `shop/legacy/**`"),
        (".taskpact/policy.yml", "is protected by the policy's `.taskpact/`"),
        ("shop/.GIT/config", "is one of git's own files"),
        ("shop/../setup.py", "is not a path inside the repository"),
        ("/shop/money.py", "is not a path inside the repository"),
    ],
)
def test_refusals(path, refusal):
    shop = allowed(scope("shop .taskpact", "shop/legacy/**"), always_allowed=["**/*.md"])
    assert shop.refusal(path) == refusal


def test_one_scope_may_allow_what_another_forbids():
    both = allowed(scope("a", "b"), scope("b", "a b/x"))
    assert [both.refusal(path) for path in ("a/1", "b/1", "b/x")] == [
        None,
        None,
        "is forbidden by `b/x`",
    ]


def test_each_stray_is_a_child():
    changes = [
        FileChange(path="shop/new.py", kind="added"),
        FileChange(path="old.py", kind="deleted"),
        FileChange(path="shop/vendor", kind="added", gitlink=True),
    ]
    verdict = allowed(scope("shop")).judge(changes)
    assert (
        verdict.sentence
        == "2 of 3 changed files are outside the scope: `old.py` and `shop/vendor`."
    )
    assert [(c.status, c.path) for c in verdict.children] == [
        ("failed", "old.py"),
        ("failed", "shop/vendor"),
    ]
    assert not verdict.passed
    assert allowed(scope("shop")).judge(changes[:1]).passed


def test_warnings_name_allowed_paths_that_cannot_change():
    assert allowed(scope("** .github/workflows/ci.yml old/*.py", "old")).warnings() == [
        "`.github/workflows/ci.yml` is allowed, but it is protected by the policy's `.{github,gitea,forgejo}/workflows/`, so it cannot change.",
        "`old/*.py` is allowed, but it is forbidden by `old`, so it cannot change.",
    ]


@pytest.mark.parametrize(
    ("a", "b", "overlap"),
    [
        (scope("src"), scope("src/a.py"), True),
        (scope("**/*.py"), scope("src/a"), True),
        (scope("src/a*"), scope("src/*b"), True),
        (scope("src/a"), scope("src/ab"), False),
        (scope("src/*.py"), scope("src/*.md"), False),
        (scope("src", "src/b/**"), scope("src/b"), False),
    ],
)
def test_overlap(a, b, overlap):
    assert may_overlap(a, b) == may_overlap(b, a) == overlap


def test_test_paths():
    tests = [
        "tests/a.py",
        "a/test_b.py",
        "a_test.go",
        "a.spec.ts",
        "src/FooTest.java",
        "conftest.py",
    ]
    others = ["latest.py", "contest/a.py", "docs/spec.md", "api-spec.yaml", "src/attest.go"]
    assert [path for path in tests + others if is_test_path(path)] == tests


def joined(*parts):
    return st.lists(st.sampled_from(parts), min_size=1, max_size=3).map("/".join)


PATHS = joined("a", "b", "ab", "[a]")
GLOBS = joined("a", "b", "*", "**", "a*", "*b", "?", "[a]", "{a,b}")


@seeded
@given(PATHS, GLOBS, GLOBS, GLOBS)
def test_scopes_that_share_a_path_may_overlap(path, a, b, forbidden):
    left, right = scope(a, forbidden), scope(b)
    if not allowed(left).refusal(path) and not allowed(right).refusal(path):
        assert may_overlap(left, right)


@seeded
@given(PATHS, GLOBS, GLOBS)
def test_a_covering_glob_matches_all_that_it_covers(path, inner, outer):
    assert globs.covering(inner, [inner])
    if globs.covering(inner, [outer]) and matches(path, [inner]):
        assert matches(path, [outer])


@seeded
@given(st.text("ab*?[]{},!^-\\.", min_size=1).filter(lambda name: name != "."))
def test_a_literal_path_matches_itself(name):
    assert matches(f"app/{name}", [f"app/{name}"])
