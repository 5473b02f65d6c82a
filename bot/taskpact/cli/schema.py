"""`taskpact schema`."""

import json
from enum import StrEnum
from typing import Annotated

import typer


class Subject(StrEnum):
    SPEC = "spec"
    POLICY = "policy"
    SETTINGS = "settings"


def schema(of: Annotated[Subject, typer.Argument()] = Subject.SPEC) -> None:
    """Print a JSON Schema for editors."""
    from taskpact.settings import Settings
    from taskpact_policies.policy import Policy
    from taskpact_policies.spec.editors import schema_of, spec_schema

    match of:
        case Subject.SPEC:
            body = spec_schema()
        case Subject.POLICY:
            body = schema_of(Policy)
        case Subject.SETTINGS:
            body = Settings.model_json_schema()
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    typer.echo(json.dumps(head | body | {"title": f"Taskpact {of}"}, indent=2))
