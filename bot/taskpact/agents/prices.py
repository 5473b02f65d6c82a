"""What a request cost. An unknown price is unknown, never zero."""

from contextlib import suppress

from taskpact.settings import Lane
from taskpact_policies.evidence import Usage


def priced(lane: Lane, usage: Usage) -> Usage:
    usd = _own_price(lane, usage) if lane.prices else _listed_price(lane, usage)
    return usage.but(usd=usd or 0, unpriced=usage.requests if usd is None else 0)


def has_price(lane: Lane) -> bool:
    return not priced(lane, Usage(requests=1, prompt_tokens=1)).unpriced


def _own_price(lane: Lane, usage: Usage) -> float:
    assert lane.prices
    prices = lane.prices
    fresh = usage.prompt_tokens - usage.cached_tokens - usage.cache_write_tokens
    read = prices.input if prices.cached_input is None else prices.cached_input
    write = prices.input if prices.cache_write is None else prices.cache_write
    cache = usage.cached_tokens * read + usage.cache_write_tokens * write
    return (fresh * prices.input + cache + usage.output_tokens * prices.output) / 1e6


def _listed_price(lane: Lane, usage: Usage) -> float | None:
    import genai_prices  # its table takes a while to load

    counts = genai_prices.Usage(
        input_tokens=usage.prompt_tokens,
        cache_read_tokens=usage.cached_tokens,
        cache_write_tokens=usage.cache_write_tokens,
        output_tokens=usage.output_tokens,
    )
    for url in (lane.url, None):  # a gateway's address says nothing, but the model's name may
        with suppress(LookupError, ValueError):
            price = genai_prices.calc_price(counts, lane.model, provider_api_url=url)
            return float(price.total_price)
    return None
