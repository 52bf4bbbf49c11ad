"""A canvas's past, for the editor's timeline and the command line. Looking adds nothing to the log."""

import asyncio
import re
from typing import Annotated

import msgspec
from litestar import Response, get
from litestar.params import Parameter

from impasto.canvas.comparing import Difference, differing
from impasto.canvas.geometry import bounds
from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.scene import Scene
from impasto.canvas.schema import BOARDS, ELEMENTS
from impasto.canvas.values import Record
from impasto.engine.engine import Engine, check_revision
from impasto.engine.rights import Caller
from impasto.eventlog.events import Event
from impasto.gateway.context import AnyRequest, converted, gateway_of
from impasto.gateway.downloads import INERT
from impasto.gateway.guard import connection_of
from impasto.gateway.history_routes import details_of
from impasto.projections import journal
from impasto.projections.turns import Turn
from impasto.tools.history.authors import WhoChanged, authors_of
from impasto.tools.history.comparing import compare, told

_CALLS_AFTER = 20
_HINT = "Check the query."
_Number = Annotated[int, Parameter(ge=0, le=2**53)]


def _engine_and_caller(request: AnyRequest) -> tuple[Engine, Caller]:
    return gateway_of(request.scope).engine, connection_of(request.scope).caller


async def _large(answer: Record) -> Response[bytes]:
    return Response(await asyncio.to_thread(msgspec.json.encode, {"ok": True, **answer}), media_type="application/json")


@get("/api/canvases/{canvas:str}/log", summary="List whole events, reads and refusals too. An empty page is the end")
async def list_events(
    request: AnyRequest,
    canvas: str,
    actor: str | None = None,
    turn: str | None = None,
    tool: str | None = None,
    element: str | None = None,
    failures: bool = False,
    cursor: str | None = None,
    backward: bool = False,
    limit: Annotated[int, Parameter(ge=1, le=10_000)] = 1_000,
) -> Response[bytes]:
    engine, caller = _engine_and_caller(request)
    asked = {"actor": actor, "turn": turn, "tool": tool, "element": element, "failures": failures}
    wanted, cursor = converted(asked, journal.Filter, _HINT), converted(cursor, journal.Place | None, _HINT)
    await gateway_of(request.scope).toolbox.flush()
    async with engine.history(canvas, caller, calls=True) as view:
        found = await journal.logged(view, canvas, wanted, cursor, limit, backward=backward)
        end = f"{view.sequence + 1}.0" if backward else f"{view.sequence}.{10**9 - 1}"
    events = [msgspec.Raw(body) for _, body in found]
    # Going on from the end spares a follower a search through all that its filter has turned down.
    return await _large({"events": events, "cursor": found[-1].place if found else end})


@get(
    "/api/canvases/{canvas:str}/blobs/{name:str}",
    summary="Get any file that the history names by its hash",
    gives=["application/octet-stream"],
)
async def download_blob(request: AnyRequest, canvas: str, name: str) -> Response[bytes]:
    engine, caller = _engine_and_caller(request)
    caller.check_reads_history()
    await engine.writer(canvas, caller)
    found = await engine.log.blobs.get(canvas, name) if re.fullmatch("[0-9a-f]{64}", name) else None
    if found is None:
        raise invalid("NOT_FOUND", f"This canvas has no file {quoted(name)}.", "Events name files by their hash.")
    # The type is the body's first line, so that no browser ever takes a user's file for a page of this site.
    content = b"%s\n%s" % (found[1].encode(), found[0])
    return Response(content, media_type="application/octet-stream", headers=INERT)


@get("/api/canvases/{canvas:str}/timeline", summary="Get the latest revision, the named ones, and who worked when")
async def read_timeline(request: AnyRequest, canvas: str) -> Record:
    engine, caller = _engine_and_caller(request)
    async with engine.history(canvas, caller) as view:
        _, latest = await view.owner_and_revision(canvas)
        names, authors = await journal.names(view, canvas), await journal.authors(view, canvas, latest)
    return {"ok": True, "latest": latest, "names": names, "authors": authors}


@get("/api/canvases/{canvas:str}/revisions", summary="Sum up each of the revisions after one")
async def list_revisions(
    request: AnyRequest, canvas: str, after: _Number = 0, limit: Annotated[int, Parameter(ge=1, le=500)] = 100
) -> Record:
    engine, caller = _engine_and_caller(request)
    steps: list[Turn] = []
    async with engine.history(canvas, caller) as view:
        while len(steps) < limit and (events := await view.events(canvas, after + len(steps), limit - len(steps))):
            steps += await asyncio.to_thread(list, map(_step, events))
        undone = await journal.undone_among(view, canvas, {step.id for step in steps})
    return {"ok": True, "steps": steps, "undone": sorted(undone)}


def _step(event: Event) -> Turn:
    step = Turn.opened_by(event)
    step.take(event)
    return step


@get(
    "/api/canvases/{canvas:str}/revisions/{revision:int}",
    summary="Get a revision's call, and the reads and refusals after it",
)
async def read_revision(request: AnyRequest, canvas: str, revision: int) -> Record:
    engine, caller = _engine_and_caller(request)
    async with engine.history(canvas, caller, calls=True) as view:
        check_revision(revision, (await view.owner_and_revision(canvas))[1])
        event = (await journal.events_at(view, canvas, [revision]))[revision]
        after = await journal.calls_after(view, canvas, revision, _CALLS_AFTER + 1)
    others = {"after": details_of(after[:_CALLS_AFTER])["calls"], "moreAfter": len(after) > _CALLS_AFTER}
    return {"ok": True, **details_of([event]), **others}


@get(
    "/api/canvases/{canvas:str}/revisions/{revision:int}/records",
    summary="Get a revision's stored records, or those that differ from another's. An absent one is null",
)
async def read_records(request: AnyRequest, canvas: str, revision: int, since: int | None = None) -> Response[bytes]:
    engine, caller = _engine_and_caller(request)
    held = None if since is None else await engine.scene(canvas, caller, since)
    scene = await engine.scene(canvas, caller, revision)
    records = await (asyncio.to_thread(scene.copied) if held is None else asyncio.to_thread(_patch, held, scene))
    return await _large({"records": records})


def _patch(held: Scene, wanted: Scene) -> dict[str, dict[str, Record | None]]:
    patch: dict[str, dict[str, Record | None]] = {}
    for (root, key), _, record in differing(held, wanted):
        patch.setdefault(root, {})[key] = record
    return patch


@get("/api/canvases/{canvas:str}/diff", summary="List all that was added, changed and removed between two revisions")
async def read_diff(
    request: AnyRequest,
    canvas: str,
    start: Annotated[int, Parameter(query="from")],
    to: int | None = None,
    limit: Annotated[int | None, Parameter(ge=0)] = None,
) -> Response[bytes]:
    engine, caller = _engine_and_caller(request)
    answer, found = await compare(engine, canvas, caller, start, to)
    return await _large(answer | {"differences": await asyncio.to_thread(list, map(_placed, found[:limit]))})


def _placed(difference: Difference) -> Record:
    record = difference.record
    row = told(difference) | {"title": (record.get("text") or record.get("name") or record.get("body") or "")[:60]}
    if difference.root == ELEMENTS:
        return row | {"kind": record["kind"], "page": record["page"], "box": bounds(record)._asdict()}
    box = {name: record[name] for name in ("x", "y", "width", "height")} if difference.root == BOARDS else None
    return row | ({"page": record["page"], "box": box} if box else {})


@get("/api/canvases/{canvas:str}/authors", summary="Find who last wrote each field of an element, as who_changed does")
async def read_authors(
    request: AnyRequest, canvas: str, element: str, at: int | None = None, cursor: str = "0"
) -> Record:
    engine, caller = _engine_and_caller(request)
    asked = converted({"id": element, "at": at, "cursor": cursor}, WhoChanged, _HINT)
    return {"ok": True, **await authors_of(engine, canvas, caller, asked)}


ROUTES = [
    list_events,
    download_blob,
    read_timeline,
    list_revisions,
    read_revision,
    read_records,
    read_diff,
    read_authors,
]
