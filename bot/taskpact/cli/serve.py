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
    from taskpact.server.listen import listen
    from taskpact.settings import load_settings

    with trying():
        listen(load_settings(config), host, port)
