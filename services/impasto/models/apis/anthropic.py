"""Anthropic's Messages API."""

import httpx2
from anthropic import AsyncAnthropic
from pydantic_ai.models import Model
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.providers.anthropic import AnthropicProvider

from impasto.models.wire import Endpoint


def _client(endpoint: Endpoint, http: httpx2.AsyncClient) -> AsyncAnthropic:
    return AsyncAnthropic(api_key=endpoint.key, base_url=endpoint.base_url, http_client=http, max_retries=0)


def model(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
    return AnthropicModel(endpoint.model, provider=AnthropicProvider(anthropic_client=_client(endpoint, http)))


async def model_names(endpoint: Endpoint, http: httpx2.AsyncClient) -> list[str]:
    return [found.id async for found in _client(endpoint, http).models.list(limit=1000)]
