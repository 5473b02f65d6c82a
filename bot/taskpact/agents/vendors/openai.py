"""OpenAI's two APIs, and the servers that follow them."""

import json
from typing import Any
from urllib.parse import urlsplit

from openai import AsyncOpenAI
from pydantic_ai.models import Model
from pydantic_ai.models.openai import (
    OpenAIChatModel,
    OpenAIResponsesModel,
    OpenAIResponsesModelSettings,
)
from pydantic_ai.providers.openai import OpenAIProvider

from taskpact.settings import Lane

OPENROUTER = "openrouter.ai"


class _ChatModel(OpenAIChatModel):
    def validate_completion(self, response: Any) -> Any:
        """pydantic-ai replaces an empty id, but refuses a call with a field of another type."""
        for choice in response.choices or ():
            for call in choice.message.tool_calls or ():
                call.id = str(call.id or "")
                if not isinstance(call.function.arguments, str):
                    call.function.arguments = json.dumps(call.function.arguments or {})
        return super().validate_completion(response)


def model(lane: Lane, options: dict[str, Any]) -> Model:
    client = AsyncOpenAI(**options)
    provider = OpenAIProvider(openai_client=client)
    if lane.speaks_responses:
        _send_as_it_is(client.responses, "input")
        # Unless told otherwise, this API keeps each reply. Reasoning comes back encrypted instead.
        settings = OpenAIResponsesModelSettings(openai_store=False)
        return OpenAIResponsesModel(lane.model, provider=provider, settings=settings)
    _send_as_it_is(client.chat.completions, "messages")
    if urlsplit(lane.url).hostname == OPENROUTER and "/" in lane.model:
        from pydantic_ai.models.openrouter import OpenRouterModel
        from pydantic_ai.providers.openrouter import OpenRouterProvider

        router = OpenRouterProvider(openai_client=client)  # it wants `reasoning_details` back
        return OpenRouterModel(lane.model, provider=router)
    return _ChatModel(lane.model, provider=provider)


def _send_as_it_is(resource: Any, field: str) -> None:
    """OpenAI's SDK walks the whole transcript by its types for each request, and changes nothing.

    It leaves `extra_body` alone.
    """
    create = resource.create

    def quickly(**given: Any) -> Any:
        extra = {field: given[field], **(given.get("extra_body") or {})}
        return create(**given | {field: [], "extra_body": extra})

    resource.create = quickly
