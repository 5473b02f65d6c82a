"""`taskpact runner`."""

from taskpact.cli.options import Config, trying


def runner(config: Config = None) -> None:
    """Do sessions and gates for a server that shares its PostgreSQL."""
    from taskpact.server.serve import work
    from taskpact.settings import load_settings

    with trying():
        work(load_settings(config))
