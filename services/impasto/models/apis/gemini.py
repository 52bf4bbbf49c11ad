"""Google's Gemini API."""

import httpx2
from pydantic_ai.models import Model
from pydantic_ai.models.google import GoogleModel
from pydantic_ai.providers.google import GoogleProvider

from impasto.models.wire import Endpoint


def _provider(endpoint: Endpoint, http: httpx2.AsyncClient) -> GoogleProvider:
    assert endpoint.key is not None
    return GoogleProvider(api_key=endpoint.key, base_url=endpoint.base_url, http_client=http)


def model(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
    return GoogleModel(endpoint.model.removeprefix("models/"), provider=_provider(endpoint, http))


async def model_names(endpoint: Endpoint, http: httpx2.AsyncClient) -> list[str]:
    provider = _provider(endpoint, http)
    return [
        found.name.removeprefix("models/")
        async for found in await provider.client.aio.models.list(config={"page_size": 1000})
        if found.name and "generateContent" in (found.supported_actions or ())
    ]
