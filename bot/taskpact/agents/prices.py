"""What a request cost. An unknown price is unknown, never zero."""

from taskpact.settings import Lane
from taskpact_policies.evidence import Usage


def priced(lane: Lane, usage: Usage) -> Usage:
    usd = _own_price(lane, usage) if lane.prices else _listed_price(lane, usage)
    return usage.but(usd=usd or 0, unpriced=usage.requests if usd is None else 0)


def has_price(lane: Lane) -> bool:
    return not priced(lane, Usage(requests=1, prompt_tokens=1)).unpriced


def _own_price(lane: Lane, usage: Usage) -> float:
    assert lane.prices
    prices, fresh = lane.prices, usage.prompt_tokens - usage.cached_tokens
    cached = prices.input if prices.cached_input is None else prices.cached_input
    return (
        fresh * prices.input + usage.cached_tokens * cached + usage.output_tokens * prices.output
    ) / 1e6


def _listed_price(lane: Lane, usage: Usage) -> float | None:
    import genai_prices  # its table takes a while to load

    counts = genai_prices.Usage(
        input_tokens=usage.prompt_tokens,
        cache_read_tokens=usage.cached_tokens,
        output_tokens=usage.output_tokens,
    )
    try:
        return float(genai_prices.calc_price(counts, lane.model).total_price)
    except (LookupError, ValueError):
        return None
