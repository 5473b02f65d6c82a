"""The SPEC argument: a YAML file, a Markdown body, or `-`."""

import re
import sys
from pathlib import Path
from typing import NoReturn

import typer

from taskpact_policies.spec.reader import Reading, read_body, read_yaml, refusal
from taskpact_policies.spec.syntax import NotText, decoded


def load_spec(path: str) -> tuple[str, Reading]:
    """The text, and what it says. Exits with 2 if there is no text to read."""
    text = _text(path)
    suffix = Path(path).suffix.casefold()
    fenced = suffix not in (".yml", ".yaml") and re.search(r"(?m)^(```|~~~)", text)
    if fenced or suffix in (".md", ".markdown"):
        message = "There is no spec here; expected a fenced `yaml` block with a `task_id`."
        return text, read_body(text) or refusal(1, message)
    return text, read_yaml(text)


def _text(path: str) -> str:
    try:
        return decoded(sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes())
    except OSError as error:
        _give_up(path, error.strerror or str(error))
    except NotText as error:
        _give_up(path, f"line {error.line} {NotText.WHY}")


def _give_up(path: str, reason: str) -> NoReturn:
    typer.echo(f"Cannot read {'standard input' if path == '-' else path}: {reason}.", err=True)
    raise typer.Exit(2)
