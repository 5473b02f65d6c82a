"""`taskpact backup`."""

from pathlib import Path
from typing import Annotated

import typer

from taskpact.cli.options import Config, trying


def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Where to write the copy.")],
    config: Config = None,
) -> None:
    """Take a consistent copy of the database, even while the server runs."""
    from taskpact.settings import load_settings
    from taskpact.store.backup import back_up

    with trying():
        back_up(load_settings(config).database(), file)
    typer.echo(f"Wrote {file}. It holds no key: keep your settings and the App's key beside it.")
