"""`taskpact doctor`."""

import json

import typer

from taskpact.cli.options import AsJson, Config

WORDS = {"passed": "ok", "note": "note", "failed": "FAULT", "error": "FAULT"}


def doctor(config: Config = None, as_json: AsJson = False) -> None:
    """Check the set-up, and give a remedy for each fault. Each lane gets one tiny request."""
    import asyncio

    from taskpact.onboarding.doctor import examine

    findings = asyncio.run(examine(config))
    checks = [
        {"name": name, "passed": v.status in ("passed", "note"), "summary": v.sentence}
        for name, v in findings
    ]
    passed = all(check["passed"] for check in checks)
    if as_json:
        typer.echo(json.dumps({"passed": passed, "checks": checks}, indent=2))
    else:
        for name, verdict in findings:
            words = verdict.sentence.replace("\n", "\n" + " " * 7)
            typer.echo(f"{WORDS[verdict.status]:<6} {name}: {words}")
    raise typer.Exit(0 if passed else 1)
