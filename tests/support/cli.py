from typer.testing import CliRunner

from taskpact.cli import app


def taskpact(*args, stdin=None):
    return CliRunner().invoke(app, [str(arg) for arg in args], input=stdin, catch_exceptions=False)
