"""Which canvas a user and a session pick, and whom a token may address."""

import asyncio
import base64
import hashlib
from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta, field

from impasto.canvas.commands import Create
from impasto.canvas.refusal import Refusal, blocked, invalid, quoted
from impasto.canvas.values import Id, Record
from impasto.engine.engine import Engine
from impasto.engine.request import Request
from impasto.engine.rights import SESSION_PREFIX, Caller
from impasto.engine.tape import recorded
from impasto.tools.call import Call, Services
from impasto.tools.registry import Arguments, WriteArguments

_ID_LENGTH = 16
_LISTED_PEOPLE = 10

_Check = Callable[[], object]


UserId = Annotated[Id, Meta(description="A user's id or name. By default, whoever made your token.")]
SessionId = Annotated[Id, Meta(description="Each session has a canvas of its own.")]
Instance = Annotated[Id, Meta(description="The same as agentId.")]
ComponentId = Annotated[Id, Meta(description="The component, as a present tool returned it.")]


class Addressed(Arguments, kw_only=True, rename=None):
    user_id: UserId | None = None
    session_id: SessionId | None = None
    instance: Instance | None = field(default=None, name="agent_id")

    def __post_init__(self) -> None:
        self.agent_id = self.agent_id or self.instance


class AddressedWrite(WriteArguments, kw_only=True, rename=None):
    user_id: UserId | None = None
    session_id: SessionId | None = None
    instance: Instance | None = field(default=None, name="agent_id")

    def __post_init__(self) -> None:
        self.agent_id = self.agent_id or self.instance


class Address(NamedTuple):
    canvas: str
    user: str | None
    """None for a canvas that is no session's."""
    session: str | None
    exists: bool = True

    @property
    def channel(self) -> str | None:
        return self.user and f"user:{self.user}" + (f":session:{self.session}" if self.session else "")


def canvas_of(engine: Engine, user: str, session: str | None) -> str:
    """The id follows from the pair, so no table has to be kept, and two first calls cannot make two canvases."""
    return _hashed(engine.log.identity, user, session or "")


@lru_cache(maxsize=1024)
def _hashed(*parts: str) -> str:
    digest = hashlib.sha256(msgspec.json.encode(parts)).digest()
    return SESSION_PREFIX + base64.b32encode(digest).decode().lower()[:_ID_LENGTH]


def addressee(services: Services, caller: Caller, wanted: str | None) -> str:
    """The refusal is the same whether or not such a user exists."""
    if wanted is None or wanted == caller.account:
        return caller.account
    people = services.people(caller)
    found = [wanted] if wanted in people else [u for u, name in people.items() if name.casefold() == wanted.casefold()]
    if len(found) == 1:
        return found[0]
    listed = ", ".join(f"{user} ({quoted(people[user])})" for user in (found or list(people))[:_LISTED_PEOPLE])
    if found:
        raise invalid("INVALID_ARGUMENTS", f"Several users are named {quoted(wanted)}.", f"Use an id: {listed}.")
    hint = f"It may present to: {listed}." if listed else "Leave user_id out."
    raise blocked("FORBIDDEN", f"This token may not present to the user {quoted(wanted)}.", hint)


async def address_of_session(services: Services, caller: Caller, user: str | None, session: str | None) -> Address:
    engine, user = services.engine, addressee(services, caller, user)
    canvas = canvas_of(engine, user, session)
    if caller.canvas not in (None, canvas):
        reason = f"This token is for canvas {caller.canvas} alone."
        raise blocked("FORBIDDEN", reason, "Leave out user_id and session_id to present there.")
    return Address(canvas, user, session, await exists(engine, caller, canvas))


async def address_of_canvas(engine: Engine, caller: Caller, canvas: str) -> Address:
    found = await engine.reach(canvas, caller)
    # A copy of a session's canvas has its settings too.
    is_session = found.owner is not None and canvas == canvas_of(engine, found.owner, found.session)
    return Address(canvas, found.owner, found.session) if is_session else Address(canvas, None, None)


async def exists(engine: Engine, caller: Caller, canvas: str) -> bool:
    try:
        await engine.reach(canvas, caller)
    except Refusal as refusal:
        if refusal.code != "UNKNOWN_CANVAS":
            raise
        return False
    return True


async def locate(call: Call, arguments: Addressed | AddressedWrite, before_making: _Check | None = None) -> Address:
    """Aim a call at its canvas. Its logged arguments then name the user and the session, which the audit goes by.

    A missing canvas is made only for a call with a check, and only if that does not refuse.
    """
    address = await recorded("address", lambda: _located(call, arguments, before_making), Address)
    await call.engine.locate(address.canvas)
    arguments.user_id, arguments.session_id = address.user, address.session
    arguments.canvas_id = address.canvas if address.exists else None
    return address


async def _located(call: Call, arguments: Addressed | AddressedWrite, before_making: _Check | None) -> Address:
    if call.named_canvas and arguments.user_id is None and arguments.session_id is None:
        return await address_of_canvas(call.engine, call.caller, call.named_canvas)
    address = await address_of_session(call.services, call.caller, arguments.user_id, arguments.session_id)
    if arguments.canvas_id not in (None, address.canvas):
        reason = "canvasId names another canvas than the one that user_id and session_id pick."
        raise invalid("INVALID_ARGUMENTS", reason, "Give one or the other. A component's id goes in canvas_id.")
    if before_making and not address.exists:
        await asyncio.to_thread(before_making)
        await _make(call, address)
        return address._replace(exists=True)
    return address


async def _make(call: Call, address: Address) -> None:
    """It is an event of its own, so that undoing the first component does not undo the canvas."""
    assert address.user is not None
    settings: Record = {"name": address.session or "From your agents", "session": address.session or ""}
    command = Create(address.user, settings)
    request = Request(
        command=command,
        actor=call.caller.actor(call.instance),
        needs_approval=False,
        tool="open_session",
        arguments=msgspec.Raw(msgspec.json.encode(command)),
        started=call.started,
        label="Made the canvas",
    )
    try:
        await call.engine.submit(address.canvas, call.caller, request)
    except Refusal as refusal:
        if refusal.code != "DUPLICATE_ID":  # Another call was first.
            raise
