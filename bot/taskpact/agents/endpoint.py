"""A lane as a pydantic-ai model that takes no key, address or header from the environment."""

import json
from collections.abc import Callable
from contextlib import suppress

import httpx2
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import ModelConnectionError, ModelTimeoutError
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from taskpact.agents.connection import LaneConnection
from taskpact.settings import Lane

# Anthropic's API requires a limit. OpenAI's does not, and each server knows its own best.
ANTHROPIC_OUTPUT_TOKENS = 16_000

# Given no key, an SDK looks for one in the environment. This one never reaches the wire.
_PLACEHOLDER_KEY = "unused"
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


class Endpoint:
    """Serves one request at a time."""

    def __init__(self, lane_name: str, lane: Lane) -> None:
        self._connection = LaneConnection(lane_name, lane)
        self._connection.http.event_hooks = {"request": [self._sign], "response": [self._keep]}
        self._answer: httpx2.Response | None = None
        self._model = (_anthropic if lane.api == "anthropic" else _openai)(lane, self._connection)

    async def aclose(self) -> None:
        await self._connection.http.aclose()

    async def request(
        self,
        history: list[ModelMessage],
        tools: list[ToolDefinition],
        redacted: Callable[[str], str],
    ) -> ModelResponse:
        """Raises `ModelFault`, or `End` where the context is full."""
        self._answer = None
        offer = ModelRequestParameters(function_tools=tools)
        try:
            return await model_request(
                self._model, history, model_request_parameters=offer, instrument=False
            )
        except ModelConnectionError as error:
            too_slow = isinstance(error, ModelTimeoutError) and error.phase == "read"
            raise self._connection.silence(too_slow=too_slow) from None
        except Exception as error:  # an answer of the wrong shape breaks the SDKs in any way
            return self._explain(error, redacted)

    def _explain(self, error: Exception, redacted: Callable[[str], str]) -> ModelResponse:
        if self._answer is None:
            raise error
        status, body = self._answer.status_code, self._answer.text
        if status == 200 and _lacks_only_usage(body):
            return ModelResponse([])  # the supervisor names this fault
        retry_after = getattr(error, "retry_after", None)
        raise self._connection.failure(status, body, redacted, retry_after) from None

    async def _sign(self, request: httpx2.Request) -> None:
        # The SDKs add headers from the environment, which are not meant for this endpoint.
        for name in set(request.headers) - set(_SENT_HEADERS):
            del request.headers[name]
        request.headers.update(self._connection.authorization)

    async def _keep(self, response: httpx2.Response) -> None:
        await response.aread()
        self._answer = response


def _lacks_only_usage(body: str) -> bool:
    with suppress(ValueError, LookupError, TypeError):
        message = json.loads(body)
        return isinstance(message["content"], list) and not message.get("usage")
    return False


def _openai(lane: Lane, connection: LaneConnection) -> Model:
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    client = AsyncOpenAI(
        api_key=_PLACEHOLDER_KEY,
        base_url=connection.url,
        http_client=connection.http,
        timeout=connection.http.timeout,
        max_retries=0,
    )
    return OpenAIChatModel(
        lane.model,
        provider=OpenAIProvider(openai_client=client),
        settings={"max_tokens": lane.max_output_tokens} if lane.max_output_tokens else None,
    )


def _anthropic(lane: Lane, connection: LaneConnection) -> Model:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel, AnthropicModelSettings
    from pydantic_ai.providers.anthropic import AnthropicProvider

    client = AsyncAnthropic(
        api_key=_PLACEHOLDER_KEY,
        base_url=connection.url.removesuffix("/v1"),  # this SDK adds it
        http_client=connection.http,
        timeout=connection.http.timeout,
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
