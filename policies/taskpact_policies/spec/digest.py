"""Naming a task by its contents, and showing how two versions differ."""

import hashlib
from difflib import unified_diff
from functools import lru_cache
from typing import Any

import rfc8785
import yaml

from taskpact_policies.spec.schema import Feature, TaskSpec
from taskpact_policies.value import Value

SHORT_LENGTH = 12
_MAX_DIFF_LINES = 80


def digest(shared: Feature, task: TaskSpec, head: str | None = None) -> str:
    parts = {"feature": _data(shared), "task": _data(task), "head": head}
    return _sha256({name: part for name, part in parts.items() if part})


def short(digest: str) -> str:
    return digest[:SHORT_LENGTH]


@lru_cache(maxsize=1024)
def contract_hash(task_id: str, title: str, digest: str, worktree: str, branch: str) -> str:
    return _sha256(
        {
            "task_id": task_id,
            "title": title,
            "digest": digest,
            "worktree": worktree,
            "branch": branch,
        }
    )


def differences(old: tuple[Feature, TaskSpec], new: tuple[Feature, TaskSpec]) -> str:
    """A unified diff without file headers. Empty if nothing differs."""
    before, after = (_dump(_data(shared) | _data(task)).splitlines() for shared, task in (old, new))
    lines = list(unified_diff(before, after, n=1, lineterm=""))[2:]
    if len(lines) > _MAX_DIFF_LINES:
        lines[_MAX_DIFF_LINES:] = [f"... {len(lines) - _MAX_DIFF_LINES} more lines"]
    return "\n".join(lines)


def as_yaml(value: Value) -> str:
    return _dump(_data(value))


def _data(value: Value) -> dict[str, Any]:
    # Without defaults, a field that a later release adds leaves every digest as it was.
    return value.model_dump(mode="json", exclude_defaults=True)


def _sha256(data: dict[str, Any]) -> str:
    return hashlib.sha256(rfc8785.dumps(data)).hexdigest()


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)


_Dumper.add_representer(str, _Dumper.represent_text)


def _dump(data: dict[str, Any]) -> str:
    if not data:
        return ""
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1 << 30)
