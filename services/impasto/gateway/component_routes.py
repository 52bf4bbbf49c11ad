"""The component library, for the editor's gallery and as files."""

import msgspec
from litestar import Response, get

from impasto.canvas.values import Record
from impasto.formats.kcomponent import Component
from impasto.gateway.context import AnyRequest, gateway_of
from impasto.gateway.downloads import UNCACHED
from impasto.gateway.guard import connection_of
from impasto.tools.blocks.components import listed
from impasto.tools.blocks.library import Library


def _library(request: AnyRequest) -> Library:
    return Library.of(gateway_of(request.scope).engine, connection_of(request.scope).caller)


async def _component(request: AnyRequest, key: str) -> Component:
    library = _library(request)
    return await library.component(await library.entry(key[:200]))


@get("/api/components", include_in_schema=False)
async def components(request: AnyRequest) -> Record:
    entries = await _library(request).entries()
    return {"ok": True, "components": [listed(entry) | {"hash": entry.blob} for entry in entries]}


@get("/api/components/{key:str}", include_in_schema=False)
async def component(request: AnyRequest, key: str) -> Record:
    return {"ok": True, **msgspec.structs.asdict(await _component(request, key))}


@get("/api/components/{key:str}/file.kcomponent", summary="Get a component as a file", gives=["text/plain"])
async def component_file(request: AnyRequest, key: str) -> Response[str]:
    workers = gateway_of(request.scope).toolbox.services.workers
    text = await workers.run("impasto.formats.kcomponent:write", await _component(request, key))
    return Response(text, media_type="text/plain", headers=UNCACHED | {"content-disposition": "attachment"})


ROUTES = [components, component, component_file]
