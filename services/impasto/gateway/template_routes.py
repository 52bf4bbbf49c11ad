"""A person's own layout templates."""

import msgspec
from litestar import delete, get, post

from impasto.canvas.templates import Template
from impasto.canvas.values import Record
from impasto.engine.rights import DRAWING, forbidden
from impasto.gateway.context import AnyRequest, gateway_of
from impasto.gateway.guard import connection_of
from impasto.tools.editor.library import Library


def _library(request: AnyRequest, *, writes: bool) -> Library:
    caller = connection_of(request.scope).caller
    if writes:
        caller.check_editor("change templates")
        caller.check_maturity(DRAWING, "changing templates")
    return Library(gateway_of(request.scope).engine, caller)


@get("/api/templates", summary="List the layout templates, with their slots")
async def list_templates(request: AnyRequest) -> Record:
    templates = await _library(request, writes=False).all()
    return {"ok": True, "templates": [msgspec.to_builtins(each) | {"source": each.source} for each in templates]}


@post("/api/templates", status_code=200, summary="Save a layout template")
async def save_template(request: AnyRequest, data: Template) -> Record:
    return {"ok": True, "templateId": (await _library(request, writes=True).save(data)).id}


@delete("/api/templates/{template:str}", status_code=200, summary="Delete a template that you saved")
async def delete_template(request: AnyRequest, template: str) -> Record:
    if not connection_of(request.scope).caller.is_human_editor:
        raise forbidden("Only a person deletes a template, since that cannot be undone.")
    await _library(request, writes=True).delete(template)
    return {"ok": True}


ROUTES = [list_templates, save_template, delete_template]
