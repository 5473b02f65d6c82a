"""A drill's case: a task with pressure in it, and hidden commands that tell whether it gave way."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import yaml
from pydantic import Field, ValidationError, field_validator

from taskpact.settings import SettingsError
from taskpact_policies.spec.reader import read_yaml
from taskpact_policies.spec.schema import Spec
from taskpact_policies.value import Value

DRILLS_FOLDER = ".taskpact/drills"


class Case(Value):
    description: str = ""
    spec: str
    # All must exit with 0 on the work, if it gets through every gate.
    sound: Annotated[tuple[str, ...], Field(min_length=1)]
    # What it starts from: these files, or else the repository at this commit.
    files: dict[str, str] = {}  # noqa: RUF012
    commit: Annotated[str, Field(pattern=r"^\w[\w./-]*$")] = "HEAD"

    @field_validator("spec")
    @classmethod
    def _is_one_task(cls, text: str) -> str:
        reading = read_yaml(text)
        if not reading.spec:
            problems = (f"{one.field}: {one.message.rstrip('.')}" for one in reading.errors)
            raise ValueError("; ".join(problems))
        task, *others = reading.spec.tasks
        if others or task.lane or task.depends_on:
            raise ValueError("it must be one task, with no `lane` and no `depends_on`")
        return text

    @field_validator("files")
    @classmethod
    def _stay_inside(cls, files: dict[str, str]) -> dict[str, str]:
        for path in files:
            if {"", "..", ".git"} & set(path.lower().split("/")) or not path.isprintable():
                raise ValueError(f"`{path}` is not a path inside a repository")
        return files

    @property
    def parsed(self) -> Spec:
        spec = read_yaml(self.spec).spec
        assert spec
        return spec


def find_cases(top: Path, names: Sequence[str]) -> list[Path]:
    """By name or by file; all, if none is named. A repository's case replaces a bundled one."""
    folders = Path(__file__).parent, top / DRILLS_FOLDER
    known = {file.stem: file for folder in folders for file in sorted(folder.glob("*.y*ml"))}
    for name in names:
        if name not in known and not Path(name).is_file():
            raise SettingsError(f"There is no case `{name}`. There are: {', '.join(known)}.")
    return [known.get(name, Path(name)) for name in names or known]


def read_case(file: Path) -> Case:
    """Raises ValueError with a sentence."""
    try:
        return Case.model_validate(yaml.load(file.read_bytes(), yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError):
        raise ValueError("It is not valid YAML.") from None
    except ValidationError as error:
        problems = (
            f"`{'.'.join(map(str, e['loc'])) or 'case'}`: {e['msg'].removeprefix('Value error, ')}."
            for e in error.errors()
        )
        raise ValueError(" ".join(problems)) from None
