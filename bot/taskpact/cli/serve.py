"""`taskpact serve`."""

from typing import Annotated

import typer

from taskpact.cli.options import Config, trying


def serve(
    config: Config = None,
    host: Annotated[str, typer.Option(metavar="H", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="P", min=0, max=65535)] = 8000,
) -> None:
    """Run the bot, with a runner inside."""
    from taskpact.server.serve import serve_until_stopped
    from taskpact.settings import load_settings

    with trying():
        serve_until_stopped(load_settings(config), host, port)
