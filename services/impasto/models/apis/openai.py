"""OpenAI's APIs. OpenRouter, Ollama, LM Studio and other servers speak its Chat Completions."""

import httpx2
from openai import AsyncOpenAI
from pydantic_ai.models import Model
from pydantic_ai.models.ollama import OllamaModel
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel, OpenAIResponsesModelSettings
from pydantic_ai.models.openrouter import OpenRouterModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.ollama import OllamaProvider
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider
from pydantic_ai.providers.openrouter import OpenRouterProvider

from impasto.models.wire import Endpoint

_PROFILE = OpenAIModelProfile(openai_chat_streaming_requires_finish_reason=True)
"""Otherwise a stream that is cut between two chunks would pass for a whole answer."""


def _client(endpoint: Endpoint, http: httpx2.AsyncClient) -> AsyncOpenAI:
    # The client insists on a key, which a server that needs none ignores.
    return AsyncOpenAI(api_key=endpoint.key or "none", base_url=endpoint.base_url, http_client=http, max_retries=0)


def model(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
    name, client = endpoint.model, _client(endpoint, http)
    match endpoint.kind:
        case "openai" if (OpenAIProvider.model_profile(name) or {}).get("supports_thinking"):
            # The newer reasoning models refuse tools in Chat Completions. Responses are kept by OpenAI unless told.
            unkept = OpenAIResponsesModelSettings(openai_store=False)
            return OpenAIResponsesModel(name, provider=OpenAIProvider(openai_client=client), settings=unkept)
        case "openai":
            return OpenAIChatModel(name, provider=OpenAIProvider(openai_client=client), profile=_PROFILE)
        case "openrouter":
            return OpenRouterModel(name, provider=OpenRouterProvider(openai_client=client), profile=_PROFILE)
        case "ollama":
            return OllamaModel(name, provider=OllamaProvider(openai_client=client), profile=_PROFILE)
        case kind:
            return OpenAIChatModel(
                name, provider=OpenAICompatibleProvider(kind, openai_client=client), profile=_PROFILE
            )


async def model_names(endpoint: Endpoint, http: httpx2.AsyncClient) -> list[str]:
    client = _client(endpoint, http)
    if endpoint.kind != "openrouter":
        return [found.id async for found in client.models.list()]
    await client.get("/key", cast_to=object)  # Its list is public, and would not show a key to be wrong.
    return [found.id async for found in client.models.list(extra_query={"supported_parameters": "tools"})]
