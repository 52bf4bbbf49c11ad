"""Bundles in and out, and erasing a canvas."""

import asyncio
import tempfile
from pathlib import Path
from typing import IO

from litestar import delete, get, post
from litestar.response import Stream

from impasto.archive import MAX_BUNDLE_BYTES, UPLOAD_PREFIX, WIPE_MARK, bundle_too_large, bundles, erasing
from impasto.archive.masking import Mask
from impasto.canvas.refusal import invalid
from impasto.canvas.values import Record
from impasto.engine.rights import FIRST_USER, forbidden, unknown_canvas
from impasto.eventlog.log import CANVAS_ID
from impasto.gateway.audited import audited
from impasto.gateway.context import AnyRequest, Gateway, gateway_of
from impasto.gateway.downloads import streamed
from impasto.gateway.guard import connection_of

_ID_LENGTH, _CHECK_SECONDS = 12, 1_800


@get(
    "/api/canvases/{canvas:str}/bundle",
    summary="Get a canvas's whole history and its images as one file",
    gives=["application/zip"],
)
async def download_bundle(request: AnyRequest, canvas: str) -> Stream:
    gateway, caller = gateway_of(request.scope), connection_of(request.scope).caller
    file = tempfile.TemporaryFile(dir=gateway.data)  # noqa: SIM115 - the response closes it
    async with audited(request, "download_bundle", {"canvasId": canvas}):
        caller.check_reads_history()
        name = (await gateway.engine.scene(canvas, caller)).settings["name"]
        await gateway.toolbox.flush()
        models = gateway.toolbox.services.models
        mask = Mask(await models.providers.saved_keys() if models else [])
        with gateway.work.tracked() as progress:
            await bundles.write_bundle(gateway.engine.log, canvas, file, mask, progress)
    return streamed(file, f"{name}.impasto", "application/zip")


@post(
    "/api/bundles",
    status_code=200,
    summary="Make a canvas from the bundle that is the request's body",
    takes="application/zip",
)
async def open_bundle(request: AnyRequest) -> Record:
    gateway, caller = gateway_of(request.scope), connection_of(request.scope).caller
    engine, services = gateway.engine, gateway.toolbox.services
    canvas = engine.world.new_id(_ID_LENGTH)
    async with audited(request, "open_bundle", {"canvasId": canvas}):
        if not caller.is_human_owner or caller.canvas is not None:
            raise forbidden("Only a human owner opens a bundle, because its history names its own authors.")
        with (
            tempfile.NamedTemporaryFile(dir=gateway.data, prefix=UPLOAD_PREFIX) as file,
            gateway.work.tracked() as progress,
        ):
            await _receive(request, file)
            progress("Checking the history", 0, None)
            name = await services.workers.run("impasto.archive.bundle_check:check", file.name, seconds=_CHECK_SECONDS)
            manifest = await bundles.store_bundle(engine, Path(file.name), canvas, caller.account, progress)
    return {
        "ok": True,
        "canvasId": canvas,
        "url": f"{services.url}/c/{canvas}",
        "name": name,
        "revision": manifest.revision,
        "warnings": [f"File {content_hash} held a secret, and was left out." for content_hash in manifest.withheld],
    }


async def _receive(request: AnyRequest, file: IO[bytes]) -> None:
    stated = int(request.headers.get("content-length", 0))
    while max(stated, file.tell()) <= MAX_BUNDLE_BYTES:
        message = await request.receive()
        if message["type"] != "http.request":
            raise invalid("INVALID_FILE", "The request was cut short.", "Send it again.")
        await asyncio.to_thread(file.write, message["body"])
        if not message["more_body"]:
            return file.flush()
    raise bundle_too_large()


@delete("/api/canvases/{canvas:str}", status_code=200, summary="Erase a canvas for good. `confirm` repeats its id")
async def erase_canvas(request: AnyRequest, canvas: str, confirm: str = "") -> Record:
    gateway, caller = gateway_of(request.scope), connection_of(request.scope).caller
    async with audited(request, "erase_canvas", {"canvasId": canvas}):
        if not caller.is_human_owner:
            raise forbidden("Only a human owner erases a canvas.")
        # The first user need not load it, and so can erase one that is damaged or half erased.
        if caller.user != FIRST_USER:
            await gateway.engine.writer(canvas, caller)
        elif not CANVAS_ID.fullmatch(canvas) or not await erasing.has_traces(gateway.engine.log, canvas):
            raise unknown_canvas(canvas)
        if confirm != canvas:
            reason = "Erasing cannot be undone, and this request does not confirm it."
            raise invalid("NOT_CONFIRMED", reason, f"Add ?confirm={canvas}.")
        # A caller who hangs up must not leave it half done.
        blobs = await asyncio.shield(_erase(gateway, canvas))
        await request.app.state["thumbnails"].forget(canvas)
    await gateway.toolbox.flush()
    return {"ok": True, "canvasId": canvas, "files": blobs}


async def _erase(gateway: Gateway, canvas: str) -> int:
    (gateway.data / WIPE_MARK).touch(0o600)
    blobs = await erasing.erase(gateway.engine, canvas, gateway.toolbox.flush)
    await gateway.tokens.revoke_those_for(canvas)
    return blobs


ROUTES = [download_bundle, open_bundle, erase_canvas]
