import json
import subprocess
import sys

import pytest
import typer
from typer.testing import CliRunner

from taskpact.cli.validate import validate
from taskpact_policies.spec.digest import digest
from taskpact_policies.spec.schema import Feature
from tests.rules.samples import SPEC, spec_with, task_of
from tests.rules.test_spec_defaults import DEFAULTS, SHORT

DIGEST = digest(Feature(), task_of(SPEC))
BODY = f"Please.\n\n```yaml\n{SPEC}```\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    app = typer.Typer()
    app.command()(validate)

    def run(name, data, *flags):
        if data is not None and name != "-":
            (tmp_path / name).write_bytes(data)
        return CliRunner().invoke(app, [name, *flags], input=data)

    return run


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("spec.yml", SPEC.encode()),
        ("spec.yml", SPEC.encode("utf-16")),
        ("issue.md", BODY.encode("utf-8-sig")),
        ("-", SPEC.encode()),
        ("-", BODY.encode()),
    ],
)
def test_a_valid_spec(run, name, data):
    result = run(name, data, "--json")
    assert result.exit_code == 0
    assert json.loads(result.stdout) == {
        "valid": True,
        "tasks": [{"task_id": "T-42", "digest": DIGEST}],
        "errors": [],
        "warnings": [],
    }
    assert run(name, data).stdout == f"T-42@{DIGEST[:12]} is valid.\n"


def test_an_invalid_spec(run):
    data = spec_with(18, "knd: small").encode()
    message = "`knd` is not a known key; did you mean `kind`?"
    result = run("spec.yml", data)
    assert (result.exit_code, result.stdout) == (
        1,
        f"spec.yml:18: error: knd: {message}\nChange that line to:\nkind: small\n"
        "The spec is not valid: 1 error.\n",
    )
    assert json.loads(run("spec.yml", data, "--json").stdout)["errors"] == [
        {
            "line": 18,
            "field": "knd",
            "message": message,
            "example": "kind: small",
            "quote": "knd: small",
            "adds": False,
        }
    ]


def test_a_short_spec_takes_the_defaults_of_the_checkout(run, tmp_path):
    assert "in the policy's `defaults`" in run("spec.yml", SHORT.encode()).stdout
    (tmp_path / ".taskpact").mkdir()
    (tmp_path / ".taskpact/policy.yml").write_text(DEFAULTS)
    assert run("spec.yml", None).exit_code == 0
    (tmp_path / ".taskpact/policy.yml").write_text(DEFAULTS + "reveiw: no")
    assert "did you mean `review`?" in run("spec.yml", None).stderr
    assert run("spec.yml", SPEC.encode()).exit_code == 0


def test_a_body_without_a_spec_is_invalid(run):
    result = run("issue.md", b"It crashes.")
    assert result.exit_code == 1
    assert "There is no spec here" in result.stdout


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (None, "No such file or directory"),
        (b"a: b\ngoal: caf\xe9\n", "line 2 is not UTF-8 text. Save the file as UTF-8"),
    ],
)
def test_a_file_that_cannot_be_read(run, data, reason):
    result = run("spec.yml", data, "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr == f"Cannot read spec.yml: {reason}.\n"


def test_nothing_heavy_is_imported():
    heavy = {"dbos", "starlette", "githubkit", "httpx", "pydantic_ai", "sqlalchemy"}
    script = f"import sys, taskpact.cli.validate; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
