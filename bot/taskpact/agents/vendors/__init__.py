"""A lane as a pydantic-ai model that takes no key, address or header from the environment."""

import httpx2
from pydantic_ai.models import Model

from taskpact.settings import Lane

# Given no key, an SDK looks for one in the environment. This one never reaches the wire.
_PLACEHOLDER_KEY = "unused"


def model_of(lane: Lane, url: str, transport: httpx2.AsyncBaseTransport) -> Model:
    options = {
        "api_key": _PLACEHOLDER_KEY,
        "base_url": url.removesuffix("/v1") if lane.api == "anthropic" else url,  # its SDK adds it
        "http_client": httpx2.AsyncClient(transport=transport, trust_env=False),
        "timeout": None,  # the connection keeps the time
        "max_retries": 0,
    }
    if lane.api == "anthropic":  # each SDK takes seconds to import
        from taskpact.agents.vendors.anthropic import model
    else:
        from taskpact.agents.vendors.openai import model
    return model(lane, options)
