"""What a tool function is handed."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import msgspec

from impasto.canvas.commands import Command
from impasto.canvas.refusal import invalid
from impasto.canvas.scene import Scene
from impasto.canvas.values import Record, whole
from impasto.engine.engine import Engine
from impasto.engine.request import Request
from impasto.engine.rights import Caller
from impasto.pacing import compute
from impasto.tools.registry import Arguments, WriteArguments
from impasto.workers import Workers

if TYPE_CHECKING:
    from impasto.tools.toolbox import Toolbox

_LARGE_BYTES = 20_000


@dataclass(frozen=True, slots=True)
class Services:
    engine: Engine
    workers: Workers
    url: str
    """Where people reach this server."""
    check_token: Callable[[Caller], None]
    """Refuses a caller whose token has been revoked."""


@dataclass(frozen=True, slots=True)
class Connection:
    """What a transport knows of a call, apart from its arguments."""

    caller: Caller
    canvas: str | None = None
    instance: str = ""


@dataclass(slots=True)
class Call:
    toolbox: "Toolbox"
    connection: Connection
    tool: str
    arguments: Arguments
    encoded: bytes | None
    """Set by a tool whose arguments are to be logged as other than they now are."""
    started: float
    body: bytes = b""
    """As it came. It is logged only if it cannot be decoded, and then as a string: it may be nested at any depth."""
    recorded: bool = False
    """Whether an event for this call is stored already."""

    @property
    def services(self) -> Services:
        return self.toolbox.services

    @property
    def engine(self) -> Engine:
        return self.toolbox.services.engine

    @property
    def caller(self) -> Caller:
        return self.connection.caller

    @property
    def instance(self) -> str:
        return self.arguments.agent_id or self.connection.instance

    @property
    def named_canvas(self) -> str | None:
        return self.arguments.canvas_id or self.connection.canvas or self.connection.caller.canvas

    @property
    def canvas(self) -> str:
        if (canvas := self.named_canvas) is None:
            raise invalid("NO_CANVAS", "This call names no canvas.", "Pass canvasId. list_canvases gives the ids.")
        return canvas

    def link(self, canvas: str) -> str:
        return f"{self.services.url}/c/{canvas}"

    async def scene(self) -> Scene:
        scene = await self.engine.scene(self.canvas, self.caller)
        self.show()
        return scene

    async def submit(self, command: Command, *, joins_turn: bool = True, outside: Record | None = None) -> Record:
        """Hand a command to the canvas's writer. The answer comes once its event is stored."""
        arguments, caller = self.arguments, self.caller
        assert isinstance(arguments, WriteArguments)
        encoded = self.encoded or msgspec.json.encode(arguments)
        request = Request(
            command=command,
            actor=caller.actor(self.instance),
            needs_approval=caller.needs_approval,
            tool=self.tool,
            arguments=msgspec.Raw(encoded),
            started=self.started,
            turn=arguments.turn_id if joins_turn else None,
            label=arguments.turn_label,
            request_id=arguments.request_id,
            digest=arguments.request_id and await compute(len(encoded) > _LARGE_BYTES, self._digest),
            expected_revision=arguments.expected_revision,
            outside=outside,
        )
        answer = await self.engine.submit(self.canvas, caller, request)
        self.recorded = True
        self.show(answer.get("ids", ()))
        return answer

    def show(self, touched: Iterable[str] = ()) -> None:
        """Let people see an agent's call. Only for a caller that is known to reach the canvas."""
        if self.caller.kind == "agent" and (room := self.engine.audience(self.named_canvas)):
            room.agents.acted(self.caller.actor(self.instance), touched)

    def _digest(self) -> str:
        """The same for equal arguments, whatever their order, spacing or transport."""
        arguments = whole(msgspec.to_builtins(msgspec.structs.replace(self.arguments, canvas_id=None)))
        return hashlib.sha256(msgspec.json.encode((self.tool, arguments), order="sorted")).hexdigest()[:32]
