"""What a tool function is handed."""

import hashlib
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, TypeVar, Unpack

import msgspec

from impasto.canvas.commands import Command, Edit, Look, Recall
from impasto.canvas.refusal import Refusal, invalid
from impasto.canvas.scene import Scene
from impasto.canvas.values import Record, whole
from impasto.canvas.views import View
from impasto.engine.engine import Engine
from impasto.engine.request import Ask, Request
from impasto.engine.rights import Caller
from impasto.engine.tape import recorded_now
from impasto.engine.writer import Writer
from impasto.pacing import compute
from impasto.tools.fonts import fetch_for
from impasto.tools.registry import Arguments, WriteArguments
from impasto.workers import Workers

if TYPE_CHECKING:
    from impasto.models.service import Models
    from impasto.tools.toolbox import Toolbox

_T = TypeVar("_T")
_LARGE_BYTES = 20_000


@dataclass(frozen=True, slots=True)
class Services:
    engine: Engine
    workers: Workers
    url: str
    """Where people reach this server."""
    check_token: Callable[[Caller], None]
    """Refuses a caller whose token has been revoked."""
    exports: Path
    """The folder that exported pictures are saved in."""
    models: "Models | None" = None
    people: Callable[[Caller], dict[str, str]] = lambda _: {}
    """The names, by user id, of those whom a caller may present to."""
    comment_listeners: list[Callable[[Caller, str, str, Record], Awaitable[None]]] = field(default_factory=list)
    """Each is told of a stored comment: its author, canvas and text, and the call's answer."""


@dataclass(slots=True)
class Tab:
    """An agent in a browser's tab has that tab's view, and moves it."""

    view: View


@dataclass(frozen=True, slots=True)
class Connection:
    """What a transport knows of a call, apart from its arguments."""

    caller: Caller
    canvas: str | None = None
    instance: str = ""
    tab: Tab | None = None


class Extras(TypedDict, total=False):
    """What a tool may add to its command. `Request` explains each."""

    outside: Record | None
    needs_lock: bool
    asks: Ask | None
    view: View | None
    report: Record | None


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

    async def view(self) -> View:
        """The caller's own page, board, selection, zoom and playhead, with nothing in it that has been removed."""
        return (await self.look(lambda _: None))[1]

    async def look(self, read: Callable[[Writer], _T]) -> tuple[_T, View]:
        """Something of the canvas, such as `Writer.scene`, and the caller's view at the same moment."""
        found, view = await self.engine.read(self.canvas, self.caller, lambda at: (read(at), self._view_in(at)))
        self.show(view=view)
        return found, recorded_now("view", lambda: view, View)

    def _view_in(self, writer: Writer) -> View:
        tab = self.connection.tab
        view = tab.view if tab else writer.state.views.get(self.caller.actor(self.instance).key, View())
        return view.within(writer.state.canvas.records)

    async def set_view(self, view: View, *, needs_lock: bool = False, report: Record | None = None) -> Record:
        """Store a change of view alone. It raises no revision."""
        return await self.submit(Look(), view=view, needs_lock=needs_lock, report=report)

    async def submit(self, command: Command, *, joins_turn: bool = True, **extras: Unpack[Extras]) -> Record:
        """Hand a command to the canvas's writer. The answer comes once its event is stored."""
        if isinstance(command, Edit) and (hints := await fetch_for(self, command.operations)):
            extras["report"] = {"hints": hints} | (extras.get("report") or {})
        answer = await self.engine.submit(self.canvas, self.caller, await self._request(command, joins_turn, extras))
        self.recorded = True
        view = extras.get("view") if answer["ok"] else None
        if view is not None and self.connection.tab is not None:
            self.connection.tab.view = view
        self.show(answer.get("ids", ()), view)
        return answer

    async def first_answer(self) -> Record | None:
        """What this call's request id was answered with. Its retry may be refused before it reaches the writer."""
        if not isinstance(self.arguments, WriteArguments) or self.arguments.request_id is None:
            return None
        with suppress(Refusal):
            return await self.engine.submit(self.canvas, self.caller, await self._request(Recall(), False, {})) or None
        return None

    async def _request(self, command: Command, joins_turn: bool, extras: Extras) -> Request:
        arguments, caller = self.arguments, self.caller
        assert isinstance(arguments, WriteArguments)
        encoded = self.encoded or msgspec.json.encode(arguments)
        return Request(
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
            as_agent=caller.kind == "agent" or arguments.agent_id is not None,
            **extras,
        )

    def show(self, touched: Iterable[str] = (), view: View | None = None) -> None:
        """Let people see an agent's call. Only for a caller that is known to reach the canvas."""
        if self.caller.kind == "agent" and (room := self.engine.audience(self.named_canvas)):
            room.agents.acted(self.caller.actor(self.instance), touched, view)

    def _digest(self) -> str:
        """The same for equal arguments, whatever their order, spacing or transport."""
        arguments = whole(msgspec.to_builtins(msgspec.structs.replace(self.arguments, canvas_id=None)))
        return hashlib.sha256(msgspec.json.encode((self.tool, arguments), order="sorted")).hexdigest()[:32]
