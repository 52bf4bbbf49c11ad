"""A response's tool calls. They take the same pipeline as any agent's, and all of its writes join one turn."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from impasto.assistant.offering import SNAPSHOT
from impasto.canvas.refusal import invalid
from impasto.canvas.values import Record
from impasto.canvas.views import View
from impasto.engine.delegates import agent_for
from impasto.engine.ids import random_id
from impasto.engine.rights import Caller
from impasto.models.wire import ToolCall
from impasto.tools.call import Connection, Tab
from impasto.tools.registry import TOOLS
from impasto.tools.schemas import schema_of
from impasto.tools.toolbox import Toolbox

_INSTANCE = "assistant"
_SNAPSHOT_SIDE, _MAX_SNAPSHOT_SIDE = 1024, 1568
"""Providers shrink or refuse larger images."""
_GRACE_SECONDS = 3
_LOCK = "set_ui_lock"
_PAGED = {"add_diagram", "check_layout", "export_canvas", SNAPSHOT}
_PLACED = ("add", "layout", "add_board")
_PLACES = ("page", "board", "near", "parent", "ids")
_POSITIONS = frozenset({"x", "y", "points", "waypoints", "from", "to"})
_NESTED = {"array": list, "object": dict}

_decode_object = msgspec.json.Decoder(dict[str, object]).decode


def unwrapped(call: ToolCall) -> tuple[str, Record | bytes]:
    """The tool that is meant, also behind call_tool. Arguments that are no JSON object are left to be refused."""
    try:
        arguments: Record = _decode_object(call.arguments.strip() or "{}")
    except (msgspec.MsgspecError, RecursionError):
        return call.name, call.arguments.encode()
    arguments = _unquoted(call.name, arguments)
    name, inner = arguments.get("name"), arguments.get("arguments") or {}
    if call.name == "call_tool" and isinstance(name, str) and name != call.name and isinstance(inner, dict):
        outer = {key: value for key, value in arguments.items() if key not in ("name", "arguments")}
        return name, outer | _unquoted(name, inner)
    return call.name, arguments


def _unquoted(tool: str, arguments: Record) -> Record:
    """Models often write a list or an object as a string of JSON, and tend to do it again when refused."""
    fields = schema_of(TOOLS[tool].arguments)["properties"] if tool in TOOLS else {}
    decoded = {}
    for name, value in arguments.items():
        if isinstance(value, str) and (wanted := _NESTED.get(fields.get(name, {}).get("type"))):
            with suppress(msgspec.MsgspecError, RecursionError):
                decoded[name] = msgspec.json.decode(value, type=wanted)
    return arguments | decoded


class Hands:
    def __init__(self, toolbox: Toolbox, person: Caller, canvas: str, instance: str) -> None:
        self.tab = Tab(View())
        """It starts as the person's page and selection."""
        agent = agent_for(person, f"Assistant ({person.name})", canvas)
        self.connection = Connection(agent, canvas, f"{_INSTANCE}.{instance}" if instance else _INSTANCE, self.tab)
        self.turn: str | None = None
        self.sees = False
        self._toolbox = toolbox
        self._has_undone = self._holds_lock = False

    async def use(self, name: str, arguments: Record | bytes) -> Record:
        """Always gives an envelope."""
        if name == SNAPSHOT and not self.sees:
            reason = "This model is not sent images."
            return invalid("NO_IMAGES", reason, "Use read_canvas and check_layout.").envelope()
        if isinstance(arguments, bytes) or name not in TOOLS:
            return await self._toolbox.call(name, arguments, self.connection)
        using = asyncio.create_task(self._use(name, arguments))
        try:
            return await asyncio.shield(using)
        finally:
            # On Stop, a write that may already be with the writer is waited for, so that its turn is known.
            if TOOLS[name].writes and not using.done():
                with suppress(asyncio.CancelledError):
                    await asyncio.wait([using], timeout=_GRACE_SECONDS)
            using.cancel()

    async def let_go(self) -> None:
        """However a response ends, people must not be left locked out."""
        if self._holds_lock:
            await self.use(_LOCK, {"locked": False})

    async def _use(self, name: str, given: Record) -> Record:
        arguments = _on_page(name, given, self.tab.view.page)
        arguments = {key: value for key, value in arguments.items() if key not in ("agentId", "requestId")}
        if name == SNAPSHOT and isinstance(side := arguments.get("maxSize") or _SNAPSHOT_SIDE, int | float):
            arguments["maxSize"] = min(side, _MAX_SNAPSHOT_SIDE)
        joins = TOOLS[name].writes and name != "undo_turn"
        answer = await self._toolbox.call(name, arguments | ({"turnId": self.turn} if joins else {}), self.connection)
        if answer.get("code") == "TURN_CLOSED" and self._has_undone:  # It took back its own work, to start over.
            self.turn, self._has_undone = None, False
            return await self._use(name, given)
        if "kept" in answer:  # An undo, which is always a turn by itself.
            self._has_undone = True
        elif joins and self.turn is None:
            self.turn = answer.get("turnId")
        if name == _LOCK and answer["ok"]:
            self._holds_lock = arguments["locked"]
        if not self.sees:
            answer.pop("reminder", None)  # It asks for a snapshot.
        return answer


def _on_page(name: str, arguments: Record, page: str) -> Record:
    """The core tools take the first page if none is named. The person means the one that they are on."""

    def placed(fields: Record) -> Record:
        return fields if any(fields.get(key) for key in _PLACES) else fields | {"page": page}

    def placed_operations(operations: list[Any]) -> Iterator[object]:
        """A layout after additions with no position names those, or it would move all else on some page."""
        unplaced: list[object] = []
        for given in operations:
            operation, op = given, given.get("op") if isinstance(given, dict) else None
            if op == "add" and _POSITIONS.isdisjoint(given):
                operation = given | {"id": random_id(8)} if given.get("id") is None else given
                unplaced.append(operation["id"])
            elif op == "remove" and given.get("id") in unplaced:
                unplaced.remove(given.get("id"))
            elif op == "layout" and unplaced:
                operation = given if given.get("ids") or given.get("page") else given | {"ids": unplaced}
                unplaced = []
            yield placed(operation) if op in _PLACED else operation

    if name == "edit_canvas" and isinstance(operations := arguments.get("operations"), list):
        return arguments | {"operations": list(placed_operations(operations))}
    return placed(arguments) if name in _PAGED else arguments
