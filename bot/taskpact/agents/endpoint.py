"""A lane as a pydantic-ai model that takes no key, address or header from the environment."""

from urllib.parse import urlsplit

import httpx2
from pydantic_ai.models import Model

from taskpact.settings import Lane

# Anthropic's API requires a limit. OpenAI's does not, and each server knows its own best.
ANTHROPIC_OUTPUT_TOKENS = 16_000
CONNECT_SECONDS = 15

# Given no key, an SDK looks for one in the environment. This one never reaches the wire.
_PLACEHOLDER_KEY = "unused"
_LOOPBACK = ("127.0.0.1", "::1", "localhost")
_SENT_HEADERS = (
    "accept",
    "accept-encoding",
    "anthropic-beta",
    "anthropic-version",
    "content-length",
    "content-type",
    "host",
    "user-agent",
)


def http_client(lane: Lane) -> httpx2.AsyncClient:
    async def sign(request: httpx2.Request) -> None:
        # The SDKs add headers from the environment, which are not meant for this endpoint.
        for name in set(request.headers) - set(_SENT_HEADERS):
            del request.headers[name]
        if key := api_key(lane):
            request.headers["authorization"] = f"Bearer {key}"

    return httpx2.AsyncClient(
        event_hooks={"request": [sign]},
        timeout=httpx2.Timeout(lane.timeout_seconds, connect=CONNECT_SECONDS),
        trust_env=urlsplit(lane.base_url or "").hostname not in _LOOPBACK,  # proxies
    )


def api_key(lane: Lane) -> str:
    return lane.api_key.get_secret_value().strip() if lane.api_key else ""


def model_of(lane: Lane, http: httpx2.AsyncClient) -> Model:
    return _anthropic(lane, http) if lane.api == "anthropic" else _openai(lane, http)


def _openai(lane: Lane, http: httpx2.AsyncClient) -> Model:
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    client = AsyncOpenAI(
        api_key=_PLACEHOLDER_KEY,
        base_url=lane.base_url or "https://api.openai.com/v1",
        http_client=http,
        timeout=http.timeout,
        max_retries=0,
    )
    return OpenAIChatModel(
        lane.model,
        provider=OpenAIProvider(openai_client=client),
        settings={"max_tokens": lane.max_output_tokens} if lane.max_output_tokens else None,
    )


def _anthropic(lane: Lane, http: httpx2.AsyncClient) -> Model:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel, AnthropicModelSettings
    from pydantic_ai.providers.anthropic import AnthropicProvider

    client = AsyncAnthropic(
        api_key=_PLACEHOLDER_KEY,
        # This SDK adds the /v1 that OpenAI-style addresses end with.
        base_url=(lane.base_url or "https://api.anthropic.com").rstrip("/").removesuffix("/v1"),
        http_client=http,
        timeout=http.timeout,
        max_retries=0,
    )
    return AnthropicModel(
        lane.model,
        provider=AnthropicProvider(anthropic_client=client),
        settings=AnthropicModelSettings(
            max_tokens=lane.max_output_tokens or ANTHROPIC_OUTPUT_TOKENS,
            anthropic_cache_instructions=True,
            anthropic_cache_messages=True,
        ),
    )
