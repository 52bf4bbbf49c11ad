"""A response's tool calls. They take the same pipeline as any agent's, and all of its writes join one turn."""

import asyncio
from contextlib import suppress

import msgspec

from impasto.assistant.offering import SNAPSHOT
from impasto.canvas.refusal import invalid
from impasto.canvas.values import Record
from impasto.canvas.views import View
from impasto.engine.delegates import agent_for
from impasto.engine.rights import Caller
from impasto.models.wire import ToolCall
from impasto.tools.call import Connection, Tab
from impasto.tools.registry import TOOLS
from impasto.tools.toolbox import Toolbox

_INSTANCE = "assistant"
_SNAPSHOT_SIDE, _MAX_SNAPSHOT_SIDE = 1024, 1568
"""Providers shrink or refuse larger images."""
_GRACE_SECONDS = 3

_decode_object = msgspec.json.Decoder(dict[str, object]).decode


def unwrapped(call: ToolCall) -> tuple[str, Record | bytes]:
    """The tool that is meant, also behind call_tool. Arguments that are no JSON object are left to be refused."""
    try:
        arguments: Record = _decode_object(call.arguments.strip() or "{}")
    except (msgspec.MsgspecError, RecursionError):
        return call.name, call.arguments.encode()
    name, inner = arguments.get("name"), arguments.get("arguments") or {}
    if call.name == "call_tool" and isinstance(name, str) and name != call.name and isinstance(inner, dict):
        return name, {key: value for key, value in arguments.items() if key not in ("name", "arguments")} | inner
    return call.name, arguments


class Hands:
    def __init__(self, toolbox: Toolbox, person: Caller, canvas: str) -> None:
        self.tab = Tab(View())
        """It starts as the person's page and selection."""
        self.connection = Connection(
            agent_for(person, f"Assistant ({person.name})", canvas), canvas, _INSTANCE, self.tab
        )
        self.turn: str | None = None
        self.sees = False
        self._toolbox = toolbox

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

    async def _use(self, name: str, given: Record) -> Record:
        arguments = {key: value for key, value in given.items() if key not in ("agentId", "requestId")}
        if name == SNAPSHOT and isinstance(side := arguments.get("maxSize") or _SNAPSHOT_SIDE, int | float):
            arguments["maxSize"] = min(side, _MAX_SNAPSHOT_SIDE)
        joins = TOOLS[name].writes and name != "undo_turn"
        if joins:
            arguments["turnId"] = self.turn
        answer = await self._toolbox.call(name, arguments, self.connection)
        if not self.sees:
            answer.pop("reminder", None)  # It asks for a snapshot.
        if name == "undo_turn" and answer["ok"] and arguments["turnId"] == self.turn:
            self.turn = None
        elif joins and self.turn is None and "kept" not in answer:  # An undo is always a turn by itself.
            self.turn = answer.get("turnId")
        return answer
