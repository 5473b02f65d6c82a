"""`taskpact plan`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from taskpact.cli.options import AsJson, Config, Repo, trying


def plan(
    request: Annotated[
        str, typer.Argument(metavar="REQUEST", help="The request in prose, a file of it, or -.")
    ],
    repo: Repo = Path(),
    config: Config = None,
    as_json: AsJson = False,
) -> None:
    """Have a read-only planner turn a request into a spec, and print it."""
    import asyncio
    import os.path

    from taskpact.local.plan import plan_locally
    from taskpact.settings import SettingsError, load_settings

    with trying():
        if request == "-":
            request = sys.stdin.read()
        elif os.path.isfile(request):  # noqa: PTH113  (`Path` raises on prose too long for a name)
            request = Path(request).read_text(encoding="utf-8-sig", errors="replace")
        if not request.strip():
            raise SettingsError("The request is empty. Say what you want built.")
        outcome = asyncio.run(plan_locally(load_settings(config), repo, request))
    hold = outcome.hold
    found = (part.sentence for part in hold.evidence.walk()) if hold and hold.evidence else ()
    reason = "\n".join([hold.sentence, *hold.questions, *found]) if hold else ""
    if as_json:
        typer.echo(json.dumps({"spec": outcome.proposal, "reason": reason}, indent=2))
    else:
        typer.echo(outcome.proposal or reason, err=not outcome.proposal, nl=not outcome.proposal)
    raise typer.Exit(0 if outcome.proposal else 1)
