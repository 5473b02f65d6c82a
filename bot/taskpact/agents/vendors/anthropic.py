"""Anthropic's API. Without a limit, pydantic-ai asks for all the output that a model allows."""

from typing import Any

from anthropic import AsyncAnthropic
from pydantic_ai.models import Model
from pydantic_ai.models.anthropic import AnthropicModel, AnthropicModelSettings
from pydantic_ai.providers.anthropic import AnthropicProvider

from taskpact.settings import Lane


def model(lane: Lane, options: dict[str, Any]) -> Model:
    return AnthropicModel(
        lane.model,
        provider=AnthropicProvider(anthropic_client=AsyncAnthropic(**options)),
        settings=AnthropicModelSettings(
            anthropic_cache_instructions=True, anthropic_cache_messages=True
        ),
    )
