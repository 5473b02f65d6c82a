"""What the check `taskpact/audit` shows."""

from dataclasses import replace

from taskpact.messages.checks import Showing, verdict_showing
from taskpact.messages.evidence import evidence
from taskpact.messages.markdown import document, sentence
from taskpact_policies.evidence import Verdict

MAX_SHOWN = 50


def audit_showing(verdict: Verdict) -> Showing:
    placed = (
        one.but(sentence=f"`{one.path}:{one.line}`: {one.sentence}")
        for one in verdict.children[:MAX_SHOWN]
    )
    shown = verdict.but(children=tuple(placed))
    closing = "`taskpact audit` lists them all in a checkout." if shown.children else ""
    summary = document(f"**{sentence(shown.sentence)}**", *evidence(shown), closing=closing)
    return replace(verdict_showing(shown), summary=summary)
