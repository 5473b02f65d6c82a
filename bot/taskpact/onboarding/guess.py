"""How a repository is probably set up and tested, from the files at its root."""

import json
import re
import shlex
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Guess(NamedTuple):
    """Only `setup` has the network, so it fetches all that `test` needs."""

    name: str
    setup: list[str]
    test: str | None


def guesses(root: Path) -> list[Guess]:
    found = [*_python(root), *_node(root), *_compiled(root)]
    if not any(guess.test for guess in found):
        targets = re.findall(r"(?m)^([\w-]+) *:(?!=)", _text(root / "Makefile"))
        setup = [f"make {name}" for name in ("deps", "setup") if name in targets]
        if test := next((name for name in ("test", "check") if name in targets), None):
            found.append(Guess("make", setup[:1], f"make {test}"))
    return found


def _text(path: Path) -> str:
    return path.read_text("utf-8-sig", errors="replace") if path.is_file() else ""


def _python(root: Path) -> Iterator[Guess]:
    pyproject = _text(root / "pyproject.toml")
    lists = sorted(path.name for path in root.glob("requirements*.txt"))
    package = (root / "setup.py").exists() or re.search(
        r"(?m)^\[(project|build-system)]", pyproject
    )
    if (root / "uv.lock").exists():
        yield Guess("Python (uv)", ["uv sync --locked --all-extras"], "uv run --no-sync pytest")
    elif (root / "poetry.lock").exists() or "[tool.poetry]" in pyproject:
        yield Guess("Python (Poetry)", ["poetry install --no-interaction"], "poetry run pytest")
    elif package or lists:
        wanted = [word for name in lists for word in ("-r", name)]
        # Editable, or the checks would test the copy that was installed before the change.
        wanted += ["-e", f".{_test_extras(pyproject)}"] if package else []
        setup = ["python3 -m venv .venv", f".venv/bin/pip install {shlex.join(wanted)} pytest"]
        yield Guess("Python (pip)", setup, ".venv/bin/python -m pytest")


def _test_extras(pyproject: str) -> str:
    with suppress(ValueError, LookupError, TypeError):
        extras = tomllib.loads(pyproject)["project"]["optional-dependencies"]
        if names := [name for name in ("dev", "test", "tests", "testing") if name in extras]:
            return f"[{','.join(names)}]"
    return ""


def _node(root: Path) -> Iterator[Guess]:
    if not (manifest := _text(root / "package.json")):
        return
    modern_yarn = (root / ".yarnrc.yml").exists()
    installs = {
        "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
        "yarn.lock": f"yarn install {'--immutable' if modern_yarn else '--frozen-lockfile'}",
        "package-lock.json": "npm ci",
        "package.json": "npm install --no-package-lock",
    }
    install = next(command for name, command in installs.items() if (root / name).exists())
    tool, tested = install.split()[0], False
    with suppress(ValueError, LookupError, TypeError):
        tested = "no test specified" not in json.loads(manifest)["scripts"]["test"]
    yield Guess(f"Node ({tool})", [install], f"{tool} test" if tested else None)


def _compiled(root: Path) -> Iterator[Guess]:
    def has(*patterns: str) -> bool:
        return any(any(root.glob(pattern)) for pattern in patterns)

    if has("go.mod"):
        yield Guess("Go", ["go mod download"], "go test ./...")
    if has("Cargo.toml"):
        yield Guess("Rust", ["cargo fetch"], "cargo test --offline")
    if has("*.sln", "*.slnx", "*.csproj", "*.fsproj"):
        yield Guess(".NET", ["dotnet restore"], "dotnet test --no-restore")
    # These two fetch their test runners only when tests run, whether or not those pass.
    if has("pom.xml"):
        mvn = "./mvnw" if has("mvnw") else "mvn"
        yield Guess("Maven", [f"{mvn} -B test -Dmaven.test.failure.ignore"], f"{mvn} -B -o test")
    elif has("*.gradle", "*.gradle.kts"):
        gradle = f"{'./gradlew' if has('gradlew') else 'gradle'} --no-daemon"
        setup = [f"{gradle} testClasses", f"{gradle} test || true"]
        yield Guess("Gradle", setup, f"{gradle} --offline test")
