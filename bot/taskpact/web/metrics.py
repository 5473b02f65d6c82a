"""`/metrics`. Read from the database, so that one scrape covers every runner."""

from collections.abc import Iterator

from fastapi import Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from taskpact.store.records import Row

# Name: its kind, its help, the query that it comes from, that query's column, and its labels.
FAMILIES = {
    "tasks": (GaugeMetricFamily, "Tasks by state.", "tasks", "value", ["state"]),
    "passes_owed": (GaugeMetricFamily, "Passes due or waiting.", "passes", "value", []),
    "runners": (GaugeMetricFamily, "Processes with a heartbeat.", "runners", "value", []),
    "runs": (GaugeMetricFamily, "Runs by kind and ending.", "runs", "value", ["kind", "ending"]),
    "events": (
        CounterMetricFamily,
        "Sessions, checkpoints and trips.",
        "events",
        "value",
        ["kind"],
    ),
    "prompt_tokens": (CounterMetricFamily, "Prompt tokens.", "usage", "prompt_tokens", ["lane"]),
    "output_tokens": (CounterMetricFamily, "Output tokens.", "usage", "output_tokens", ["lane"]),
    "cost_usd": (CounterMetricFamily, "Cost, where known.", "usage", "usd", ["lane"]),
    "unpriced_requests": (CounterMetricFamily, "Of unknown price.", "usage", "unpriced", ["lane"]),
}


class _Stored(Collector):
    def __init__(self, gauges: dict[str, list[Row]]) -> None:
        self._gauges = gauges

    def collect(self) -> Iterator[Metric]:
        for name, (kind, about, query, column, labels) in FAMILIES.items():
            family = kind(f"taskpact_{name}", about, labels=labels)
            for row in self._gauges[query]:
                family.add_metric([row[label] or "none" for label in labels], float(row[column]))
            yield family


def metrics(gauges: dict[str, list[Row]]) -> Response:
    return Response(generate_latest(_Stored(gauges)), media_type=CONTENT_TYPE_LATEST)
