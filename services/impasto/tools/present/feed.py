"""What happens to a canvas's components, as JSON messages. They are made from the log, so a reader can resume."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import replace

from impasto.canvas.changes import Change
from impasto.canvas.refusal import invalid
from impasto.canvas.schema import ELEMENTS
from impasto.canvas.values import Record
from impasto.engine.at_home import at_home
from impasto.engine.engine import Engine
from impasto.engine.rights import Caller
from impasto.eventlog.events import Event
from impasto.pacing import Pacer
from impasto.tools.present.components import COMPONENTS, live, timestamp
from impasto.tools.present.sessions import Address, exists
from impasto.tools.present.states import state_of
from impasto.tools.present.submissions import submission_in

Position = tuple[int, int]
"""A revision, and how many messages of the event after it have been sent."""

_POLL_SECONDS, _WAIT_SECONDS = 0.1, 60


class Feed:
    """It reads on only as fast as its messages are taken, so a slow reader costs no memory and holds no one up."""

    def __init__(self, engine: Engine, caller: Caller, address: Address) -> None:
        self._engine, self._caller, self._address = engine, caller, address
        self._components: dict[str, Record] = {}

    async def messages(self, since: Position | None) -> AsyncIterator[Record]:
        """A viewer may not read history, and so always starts from the present."""
        engine, caller, canvas = self._engine, self._caller, self._address.canvas
        since = None if caller.role == "viewer" else since
        revision, skip = await self._start(since)
        hello = {"type": "connected", "channel": self._address.channel, "canvasId": canvas, "resumed": bool(since)}
        shown = [] if since else [pair for pair in live(self._components) if not pair[1].get("hidden")]
        states = [await state_of(engine, caller, canvas, *pair) for pair in shown]
        yield hello | {"cursor": f"{revision}.{skip}"} | ({} if since else {"states": states})
        while not await exists(engine, caller, canvas):  # There is no writer yet to wait on
            await asyncio.sleep(_POLL_SECONDS)
        # A viewer follows the events from now on, and is told only what its own copy of the canvas would show.
        reader, pacer = replace(caller, role="editor"), Pacer()
        while not engine.closing:
            for event in await engine.events(canvas, reader, revision):
                messages = await self._told(event)
                for number, message in enumerate(messages[skip:], skip + 1):
                    cursor = f"{revision}.{number}" if number < len(messages) else f"{revision + 1}.0"
                    yield message | {"cursor": cursor, "revision": event.revision, "timestamp": timestamp(event.time)}
                revision, skip = revision + 1, 0
                await pacer.pause()
            await engine.wait_past(canvas, caller, revision, _WAIT_SECONDS)

    async def _start(self, since: Position | None) -> Position:
        if since and since[0] and not self._address.exists:
            raise invalid("UNKNOWN_REVISION", "Nothing has happened on this channel.", "Connect without since.")
        if not self._address.exists or (since and not since[0]):
            return since or (0, 0)
        at = since[0] if since else None
        revision, self._components = await _components_at(self._engine, self._address.canvas, self._caller, at)
        return since or (revision, 0)

    async def _told(self, event: Event) -> list[Record]:
        messages = []
        for change in event.changes:
            before = self._components.get(change.id)
            if change.root == ELEMENTS and (before is not None or change.after.get("kind") in COMPONENTS):
                after = self._components[change.id] = change.applied_to(before)
                messages += await self._of_change(event, change, before, after)
        return messages

    async def _of_change(self, event: Event, change: Change, before: Record | None, after: Record) -> list[Record]:
        kind, address, was, now = COMPONENTS[after["kind"]], self._address, _showing(before), _showing(after)
        about = {"component": kind.component_of(after), "canvas_id": change.id, "session_id": address.session}
        if now != "open":
            return [] if before is None or was == now else _announced(now, about | {"data": {}})
        names = None if was != "open" else change.authored()
        content, messages = kind.given(after, names), []
        if names is None:
            # Clients of this protocol look for a form's schema under a shorter key.
            short = {"schema": content["form_schema"]} if "form_schema" in content else {}
            messages = _announced("present", about | {"data": content | short})
        elif content:
            messages = [
                {"type": "canvas:update", "data": {"action": "update", **about, "data": content, "updates": content}}
            ]
        elif not {"submission", "logsCount"}.intersection(names):
            return []  # It was only moved or restyled.
        submission = submission_in(event, change.id)
        if submission and self._caller.role != "viewer":
            messages.append({"type": "canvas:submit", "data": {"action": "submit", **about, **submission.public()}})
        state = await state_of(self._engine, self._caller, address.canvas, change.id, after)
        return [
            *messages,
            {"type": "canvas:state_change", **about, "canvas_type": state["canvas_type"], "state": state},
        ]


@at_home()
async def _components_at(engine: Engine, canvas: str, caller: Caller, at: int | None) -> tuple[int, dict[str, Record]]:
    scene = await engine.scene(canvas, caller, at)
    return scene.revision, {key: e for key, e in scene.records[ELEMENTS].items() if e["kind"] in COMPONENTS}


def _showing(element: Record | None) -> str:
    """`open`, or the action that took it out of sight."""
    return "delete" if element is None or element.get("removed") else "close" if element.get("hidden") else "open"


def _announced(action: str, data: Record) -> list[Record]:
    """Under its own type, and under `canvas:update`, where one handler can tell them all apart by `action`."""
    return [{"type": name, "data": {"action": action, **data}} for name in ("canvas:update", f"canvas:{action}")]
