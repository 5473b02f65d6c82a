import pytest

from taskpact_policies.dependencies import objection
from taskpact_policies.evidence import FileChange
from taskpact_policies.moves import judge_moves
from taskpact_policies.spec.reader import read_yaml
from taskpact_policies.spec.schema import Scope
from taskpact_policies.spec.suggest import named_move
from tests.support import shop

# In each, 1.0 is the project's own version and 2.0 a dependency's.
MANIFESTS = {
    "pyproject.toml": '[project]\nversion = "1.0"\ndependencies = ["a==2.0"]',
    "b/pyproject.toml": '[tool.poetry]\nversion = "1.0"\ngroup.dev.dependencies.a = "2.0"',
    "setup.cfg": "[metadata]\nversion = 1.0\n[options]\ninstall_requires = a==2.0",
    "web/package.json": '{"version": "1.0", "devDependencies": {"a": "2.0"}}',
    "Cargo.toml": '[package]\nversion = "1.0"\n[target."cfg(unix)".dependencies]\na = "2.0"',
    "go.mod": "module m\ngo 1.0\nrequire (\n\ta v2.0 // indirect\n)",
    "App.csproj": '<Project><PropertyGroup><Version>1.0</Version></PropertyGroup><ItemGroup><PackageReference Include="a" Version="2.0"/></ItemGroup></Project>',
    "pom.xml": '<project xmlns="urn:m"><version>1.0</version><properties><a.v>2.0</a.v></properties><dependencies><dependency><version>${a.v}</version></dependency></dependencies></project>',
}


@pytest.mark.parametrize("path", MANIFESTS)
def test_only_a_manifests_dependencies_count(path):
    old = MANIFESTS[path].encode()
    assert objection(path, old, old.replace(b"1.0", b"1.1")) is None
    assert objection(path, old, old.replace(b"2.0", b"2.1")) == "declares different dependencies"
    assert objection(path, b"", old) == "declares different dependencies"
    assert "cannot be parsed" in objection(path, old, b"\xff")


def test_lists_and_scripts_count_by_name():
    counted = ["a/uv.lock", "Cargo.lock", "requirements/dev.txt", "setup.py", "build.gradle.kts"]
    others = ["docs/requirements.md", "shop/lock.py", "Build.Targets/A.cs"]
    assert [path for path in counted + others if objection(path, None, None)] == counted


def test_one_tasks_move_does_not_bind_another():
    task = read_yaml(shop.SPEC).spec.tasks[0]
    strict = task.but(
        forbidden_moves=("no-new-files",), scope=Scope(allowed_paths=("a",), forbidden_paths=())
    )
    changes = [FileChange(path=path, kind="added") for path in ("a/x", "tests/y")]
    assert [verdict.sentence for verdict in judge_moves([strict, task], changes, {})] == [
        "`no-new-files` is broken by `a/x`.",
        "Not machine-checked: Do not rename the file.",
    ]


@pytest.mark.parametrize(
    ("prose", "name"),
    [
        ("Do not add any new dependencies.", "no-dependency-changes"),
        ("Don't add or upgrade packages", "no-dependency-changes"),
        ("Do not create new files.", "no-new-files"),
        ("Never delete files", "no-deleted-files"),
        ("No new files in docs/", None),
        ("no-new-files", None),
    ],
)
def test_prose_that_means_a_name(prose, name):
    assert named_move(prose) == name
