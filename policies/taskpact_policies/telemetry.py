"""Figures about tasks, each with its sample size and a 95% interval."""

from collections import Counter
from collections.abc import Callable, Sequence
from math import sqrt
from statistics import fmean, stdev
from typing import Literal, NamedTuple

from taskpact_policies.evidence import Usage
from taskpact_policies.gates import BASE_TIP_GATE
from taskpact_policies.value import Value

Z = 1.96
# Student's t by degrees of freedom; between entries, the wider one holds.
T = {1: 12.71, 2: 4.30, 3: 3.18, 4: 2.78, 5: 2.57, 7: 2.36, 10: 2.23, 20: 2.09, 60: 2.0}

By = Literal["lane", "workflow", "kind"]


class Record(NamedTuple):
    """One task on which anything has run."""

    groups: dict[str, str]
    counts: Counter[str]
    usage: Usage
    first_pass: dict[str, bool]
    seconds_to_verified: float | None
    reverted: bool | None  # None until it is merged


class Figure(Value):
    group: str
    name: str
    label: str
    unit: Literal["mean", "rate"]
    n: int
    value: float | None = None
    low: float | None = None
    high: float | None = None


def _count(name: str) -> Callable[[Record], float | None]:
    return lambda task: task.counts[name]


Metric = tuple[str, Literal["mean", "rate"], Callable[[Record], float | None]]
METRICS: dict[str, Metric] = {
    "sessions": ("Sessions", "mean", _count("session")),
    "checkpoints": ("Checkpoints", "mean", _count("checkpoint")),
    "guard_trips": (
        "Completion-guard trips (a proxy, not a count of hallucinations)",
        "mean",
        _count("guard_trip"),
    ),
    "echo_rejections": ("Echo rejections", "mean", _count("echo_rejection")),
    "scope_violations": ("Scope violations", "mean", _count("scope_violation")),
    "first_pass_acceptance": (
        "First-pass acceptance",
        "rate",
        lambda t: t.first_pass.get("acceptance"),
    ),
    "first_pass_integration": (
        "First-pass integration",
        "rate",
        lambda t: t.first_pass.get(BASE_TIP_GATE.name),
    ),
    "first_pass_proof": ("First-pass proof", "rate", lambda t: t.first_pass.get("proof")),
    "proof_findings": ("Heads on which the proof had findings", "mean", _count("proof_findings")),
    "retries_code": ("Retries: code", "mean", _count("code")),
    "retries_provider": ("Retries: provider", "mean", _count("provider")),
    "retries_infrastructure": ("Retries: infrastructure", "mean", _count("infrastructure")),
    "interventions": ("Human interventions", "mean", _count("intervention")),
    "minutes_to_verified": (
        "Minutes from request to verified",
        "mean",
        lambda t: t.seconds_to_verified and t.seconds_to_verified / 60,
    ),
    "prompt_tokens": ("Prompt tokens", "mean", lambda t: t.usage.prompt_tokens),
    "output_tokens": ("Output tokens", "mean", lambda t: t.usage.output_tokens),
    "usd": (
        "Cost in USD, where known",
        "mean",
        lambda t: None if t.usage.unpriced else t.usage.usd,
    ),
    "reverted": ("Reverted after merge", "rate", lambda t: t.reverted),
}


def figures(records: Sequence[Record], by: By | None = None) -> list[Figure]:
    groups: dict[str, list[Record]] = {}
    for record in records:
        groups.setdefault(record.groups[by] if by else "all", []).append(record)
    return figures_of(dict(sorted(groups.items())))


def figures_of(groups: dict[str, list[Record]]) -> list[Figure]:
    found = []
    for name, (label, unit, measure) in METRICS.items():
        for group, records in groups.items():
            values = [float(value) for value in map(measure, records) if value is not None]
            figure = Figure(group=group, name=name, label=label, unit=unit, n=len(values))
            if values:
                low, high = (_wilson if unit == "rate" else _around_mean)(values)
                figure = figure.but(value=fmean(values), low=low, high=high)
            found.append(figure)
    return found


def shown(figure: Figure) -> str:
    def number(value: float) -> str:
        return f"{value:.0%}" if figure.unit == "rate" else f"{value:,.{0 if value >= 100 else 2}f}"

    if figure.value is None:
        return "no data"
    known = figure.low is not None and figure.high is not None
    interval = f" [{number(figure.low or 0)}, {number(figure.high or 0)}]" if known else ""
    return f"{number(figure.value)}{interval}, n={figure.n}"


def _wilson(values: Sequence[float]) -> tuple[float | None, float | None]:
    n, rate = len(values), fmean(values)
    middle, spread = rate + Z**2 / (2 * n), Z * sqrt(rate * (1 - rate) / n + Z**2 / (4 * n**2))
    return max((middle - spread) / (1 + Z**2 / n), 0), min((middle + spread) / (1 + Z**2 / n), 1)


def _around_mean(values: Sequence[float]) -> tuple[float | None, float | None]:
    if (n := len(values)) < 2:
        return None, None
    spread = T[max(freedom for freedom in T if freedom < n)] * stdev(values) / sqrt(n)
    return max(fmean(values) - spread, 0), fmean(values) + spread
