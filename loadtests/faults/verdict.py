"""Comparing what the clients were told, and what they hold, with the log."""

import json
from collections.abc import Iterator

from impasto.canvas.scene import Scene
from impasto.engine.state import CanvasState
from impasto.eventlog.events import Event, encode
from impasto.eventlog.log import NO_CANVAS, EventLog, Head
from loadtests.faults.agents import PATIENCE_SECONDS
from loadtests.faults.calling import request
from loadtests.faults.ledger import MARK, Stored, broken_promises
from loadtests.faults.stage import Stage
from tests.support.server import cli, eventually, run_async
from tests.support.stores import as_document, differences


def problems_so_far(stage: Stage) -> Iterator[str]:
    """While clients go on, so that a long run tells of a loss soon after it happens."""
    acknowledged = [write for write in list(stage.ledger.writes.values()) if write.outcome == "acknowledged"]
    return broken_promises(acknowledged, _all_stored(stage))


def problems_at_end(stage: Stage) -> Iterator[str]:
    stage.stop_agents()
    try:
        eventually(lambda: _check_all_are_equal(stage), PATIENCE_SECONDS)
        stage.expect_read_models()
    except AssertionError as error:
        yield str(error)
    yield from broken_promises(list(stage.ledger.writes.values()), _all_stored(stage))
    verified = cli(stage.nodes[0].path, "verify")
    if verified.returncode or "Note:" in verified.stderr:
        yield f"impasto verify: {verified.stderr.strip()}"
    yield from stage.cluster.errors()


def _check_all_are_equal(stage: Stage) -> bool:
    """The Yjs clients have to find their own way back, with all that they hold."""
    documents = stage.people.documents()
    for canvas, events in run_async(_events(stage, stage.canvases)).items():
        logged = _replayed(events).canvas
        for client in documents:
            if client["canvas"] == canvas:
                found = differences(client["records"], as_document(logged.records))
                assert not found, f"the {client['kind']} client of {canvas} differs from the log: {found[:3]}"
        for node in stage.nodes:
            served = request(node, stage.owner, "GET", f"/api/canvases/{canvas}/export.json", seconds=30)
            is_equal = served == {"canvasId": canvas, **Scene(logged.revision, logged.records).public()}
            assert is_equal, f"{node.path.name} differs from the log on {canvas}: {served!s:.300}"
    return True


async def _events(stage: Stage, canvases: list[str] | None) -> dict[str, list[Event]]:
    log = await EventLog.open(stage.cluster.nats.url)
    try:
        return {
            canvas: [event async for stored in log.read(canvas, Head()) for event in stored.append.events]
            for canvas in canvases or await log.canvases() - {NO_CANVAS}
        }
    finally:
        await log.close()


def _replayed(events: list[Event]) -> CanvasState:
    state = CanvasState()
    for event in events:
        state.evolve(event)
    return state


def _all_stored(stage: Stage) -> dict[str, Stored]:
    return {canvas: _stored(events) for canvas, events in run_async(_events(stage, None)).items()}


def _stored(events: list[Event]) -> Stored:
    revised = [event for event in events if event.revision is not None]
    marked = {mark: e.revision for e in revised if e.tool for mark in MARK.findall(encode(e.changes).decode())}
    return Stored([event.revision for event in revised], marked, json.dumps(_replayed(events).canvas.records))
