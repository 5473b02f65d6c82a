"""Which files declare dependencies, and which part of each does."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from configparser import ConfigParser
from configparser import Error as IniError
from functools import cache
from pathlib import PurePosixPath
from typing import Any
from xml.etree import ElementTree

import bracex

Reader = Callable[[str], object]
_forms = cache(bracex.expand)

# Any edit to these is a change of dependencies.
LISTS = (
    "{uv,poetry,pdm,pixi,pipfile,yarn,bun,deno,cargo,paket}.lock",
    "{pipfile,pylock.toml,pylock.*.toml,environment.yml,environment.yaml}",
    "{*requirements*,constraints*,requirements/*}.{txt,in}",
    "{package-lock.json,npm-shrinkwrap.json,pnpm-lock.yaml,pnpm-workspace.yaml,bun.lockb}",
    "{go.sum,go.work,go.work.sum,vendor/modules.txt}",
    "{packages.lock.json,packages.config,nuget.config,paket.dependencies,paket.references}",
    "{*.lockfile,*.versions.toml,ivy.xml}",
    # Of these, we cannot tell the dependencies from the rest.
    "{*.lock,gemfile,*.gemspec,composer.json,mix.exs,deno.json,pubspec.yaml,podfile,.gitmodules}",
    "{package.swift,package.resolved,vcpkg.json,conanfile.*}",
)
# Only running these would tell what they declare.
SCRIPTS = ("setup.py", "*.gradle", "*.gradle.kts", "*.sbt")

_PYTHON = re.compile(
    r"(project|tool\.(?!ruff\.|deptry\.).+)\.([\w-]+-)?dependencies|dependency-groups"
    r"|build-system\.requires|tool\.(uv|poetry|pdm)\.(sources?|index|(extra-)?index-url|extras)"
    r"|tool\.pdm\.resolution|tool\.flit\.metadata\.requires(-extra)?"
)
_NODE = re.compile(
    r"\w*[dD]ependencies(Meta)?|(pnpm\.|workspaces\.)?(overrides|resolutions|catalogs?)"
    r"|pnpm\.(patchedDependencies|packageExtensions)"
)
_RUST = re.compile(r"(workspace\.|target\..+\.)?((dev|build)[-_])?dependencies|patch|replace")
_MAVEN = re.compile(r"dependency|parent|plugin|extension|repository|pluginRepository")
_DOTNET = re.compile(r"(?i)\w*Reference|PackageDownload|Sdk|Import|Restore\w*Sources")


def _sections(data: Any, wanted: re.Pattern[str], above: str = "") -> Iterator[tuple[str, object]]:
    for key, value in data.items():
        if wanted.fullmatch(name := above + key):
            if value:
                yield name, _unordered(value)
        elif isinstance(value, dict):
            yield from _sections(value, wanted, f"{name}.")


def _unordered(value: object) -> object:
    if isinstance(value, dict):
        return {key: _unordered(inner) for key, inner in value.items()}
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return sorted(value)
    return value


def _tables(parse: Reader, wanted: re.Pattern[str]) -> Reader:
    return lambda text: dict(_sections(parse(text), wanted))


def _setup_cfg(text: str) -> object:
    parser = ConfigParser(interpolation=None)
    parser.read_string(text)
    return {
        (section, key): sorted(value.split("\n"))
        for section in parser.sections()
        for key, value in parser.items(section)
        if section.startswith("options") and "require" in section + key and key != "python_requires"
    }


def _go_mod(text: str) -> object:
    found, block = set(), ""
    for line in text.splitlines():
        match line.partition("//")[0].replace("(", " ( ").split():
            case [verb, "("]:
                block = verb
            case [")"]:
                block = ""
            case [_, *_] as words:
                found.add((block, *words) if block else tuple(words))
    return {entry for entry in found if entry[0] not in ("module", "go", "toolchain", "retract")}


def _tag(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _flat(element: ElementTree.Element) -> str:
    # A plugin's settings are not dependencies; any that it has are found in their own right.
    inner = sorted(_flat(e) for e in element if _tag(e) not in ("configuration", "executions"))
    return f"{_tag(element)} {sorted(element.items())} {(element.text or '').strip()} {inner}"


def _xml(text: str) -> ElementTree.Element:
    if "<!ENTITY" in text:
        raise ValueError("entities can hide a dependency, or grow without bound")
    return ElementTree.fromstring(text)


def _with_properties(root: ElementTree.Element, entries: list[str]) -> object:
    """A version is often a property, `${name}` or `$(name)`, which may name another."""
    groups = [e for e in root.iter() if _tag(e) in ("properties", "PropertyGroup")]
    unused = [prop for group in groups for prop in group]
    while True:
        names = set(re.findall(r"\$[({]([\w.-]+)", " ".join(entries).lower()))
        if not (used := [prop for prop in unused if _tag(prop).lower() in names]):
            return sorted(entries)
        entries += map(_flat, used)
        unused = [prop for prop in unused if _tag(prop).lower() not in names]


def _pom(text: str) -> object:
    root = _xml(text)
    own = root.findtext("{*}groupId") or root.findtext("{*}parent/{*}groupId")
    for parent in root.findall("{*}parent"):
        # A module repeats its own project's version here, so each release changes it.
        if parent.findtext("{*}groupId") == own and (v := parent.find("{*}version")) is not None:
            parent.remove(v)
    return _with_properties(root, [_flat(e) for e in root.iter() if _MAVEN.fullmatch(_tag(e))])


def _msbuild(text: str) -> object:
    root = _xml(text)
    entries = [
        f"{group.get('Condition')} {_flat(e)}"
        for group in root.iter()
        for e in group
        if _DOTNET.fullmatch(_tag(e)) or (_tag(e) == "PackageVersion" and e.keys())
    ]
    return _with_properties(root, [*entries, *root.get("Sdk", "").split()])


MANIFESTS: dict[str, Reader] = {
    "pyproject.toml": _tables(tomllib.loads, _PYTHON),
    "setup.cfg": _setup_cfg,
    "package.json": _tables(lambda text: json.loads(text or "{}"), _NODE),
    "cargo.toml": _tables(tomllib.loads, _RUST),
    "go.mod": _go_mod,
    "pom.xml": lambda text: _pom(text or "<none/>"),
    "{*.{cs,fs,vb}proj,*.props,*.targets}": lambda text: _msbuild(text or "<none/>"),
}


def _is(path: str, *names: str) -> bool:
    file = PurePosixPath(path.lower())
    return any(file.match(form) for name in names for form in _forms(name))


def is_manifest(path: str) -> bool:
    """Whether judging a change to this file takes its contents."""
    return _is(path, *MANIFESTS)


def objection(path: str, old: bytes | None, new: bytes | None) -> str | None:
    """Why the change counts as one of dependencies, as a clause. None is unreadable contents."""
    if _is(path, *LISTS):
        return "lists dependencies"
    if _is(path, *SCRIPTS):
        return "is a script that can declare dependencies, so any edit counts"
    read = next((read for name, read in MANIFESTS.items() if _is(path, name)), None)
    if not read:
        return None
    unreadable = "cannot be parsed, so any edit counts"
    if old is None or new is None:
        return unreadable
    try:
        before, after = (read(data.decode("utf-8-sig")) for data in (old, new))
    except (ValueError, AttributeError, RecursionError, IniError, ElementTree.ParseError):
        return unreadable
    return "declares different dependencies" if before != after else None
