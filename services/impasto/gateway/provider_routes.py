"""The assistant's model providers. A key comes in here, and no route gives one back."""

from litestar import delete, get, post
from msgspec import Struct

from impasto.assistant.service import is_guest
from impasto.canvas.values import Id, Record
from impasto.engine.rights import Caller, forbidden
from impasto.gateway.context import AnyRequest, gateway_of
from impasto.gateway.guard import connection_of
from impasto.models.presets import PRESETS
from impasto.models.providers import Form
from impasto.models.service import Models


class Choice(Struct, rename="camel", forbid_unknown_fields=True):
    provider_id: Id | None = None


def _is_owner(caller: Caller) -> bool:
    """Providers serve every canvas, so the owner of a single one does not set them."""
    return caller.is_human_owner and not is_guest(caller)


def _models(request: AnyRequest, *, for_owner: bool) -> Models:
    caller = connection_of(request.scope).caller
    if for_owner and not _is_owner(caller):
        raise forbidden("Only the owner sets up the assistant's providers.")
    if not caller.is_human_editor:
        raise forbidden("Only a person with an editor's token can use the assistant.")
    return gateway_of(request.scope).assistant.models


@get("/api/assistant/providers", summary="List the assistant's providers, the default first")
async def list_providers(request: AnyRequest) -> Record:
    caller, models = connection_of(request.scope).caller, _models(request, for_owner=False)
    is_owner = _is_owner(caller)
    providers = await models.providers.described(for_owner=is_owner, by_guest=is_guest(caller))
    return {"ok": True, "providers": providers, "isOwner": is_owner, "presets": PRESETS}


@post("/api/assistant/providers", status_code=200, summary="Add a provider or, with its id, change one")
async def save_provider(request: AnyRequest, data: Form) -> Record:
    return {"ok": True, "id": await _models(request, for_owner=True).providers.save(data)}


@delete("/api/assistant/providers/{provider:str}", status_code=200, summary="Remove a provider and its key")
async def remove_provider(request: AnyRequest, provider: str) -> Record:
    await _models(request, for_owner=True).providers.remove(provider)
    return {"ok": True}


@post("/api/assistant/models", status_code=200, summary="List the models of a provider, saved or not")
async def browse_models(request: AnyRequest, data: Form) -> Record:
    models = _models(request, for_owner=True)
    return {"ok": True, "models": await models.browse(await models.providers.trial(data))}


@post("/api/assistant/test", status_code=200, summary="Try a provider's address and key, and its model if it has one")
async def try_provider(request: AnyRequest, data: Form) -> Record:
    models = _models(request, for_owner=True)
    endpoint = await models.providers.trial(data)
    if endpoint.model:
        return {"ok": True, "callsTools": await models.calls_tools(endpoint)}
    await models.browse(endpoint)
    return {"ok": True}


@post("/api/assistant/prepare", status_code=200, include_in_schema=False)
async def prepare(request: AnyRequest, data: Choice) -> Record:
    caller, models = connection_of(request.scope).caller, _models(request, for_owner=False)
    models.prepare((await models.providers.chosen(data.provider_id, by_guest=is_guest(caller))).kind)
    return {"ok": True}


ROUTES = [list_providers, save_provider, remove_provider, browse_models, try_provider, prepare]
