"""Taking turns, so that a busy machine slows every side of a ratio alike."""

import time
from statistics import median, quantiles


def interleaved(rounds, *trials):
    """The results of each trial. Each round starts with a different one."""
    results = [[] for _ in trials]
    for start in range(rounds):
        for step in range(len(trials)):
            index = (start + step) % len(trials)
            results[index].append(trials[index]())
    return results


def timed(action):
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def ratio(these, those):
    each = [this / that for this, that in zip(these, those, strict=True)]
    return f"{median(each):.2f} times ({min(each):.2f} to {max(each):.2f})"


def spread(seconds):
    p95 = quantiles(seconds, n=20, method="inclusive")[-1]
    return f"median {median(seconds) * 1000:.1f} ms, p95 {p95 * 1000:.1f} ms (n={len(seconds)})"
