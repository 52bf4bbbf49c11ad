"""From a tool's keys to a component's fields, and finding a component again."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime

from impasto.canvas.commands import Edit
from impasto.canvas.kinds import KINDS
from impasto.canvas.kinds.present.component import Component
from impasto.canvas.lookup import near_matches
from impasto.canvas.refusal import Refusal, invalid, quoted
from impasto.canvas.scene import Scene
from impasto.canvas.schema import ELEMENTS
from impasto.canvas.values import Record
from impasto.engine.writer import Writer
from impasto.tools.call import Call, Extras
from impasto.tools.lookups import under
from impasto.tools.present.sessions import Address
from impasto.tools.registry import WriteArguments

COMPONENTS = {name: kind for name, kind in KINDS.items() if isinstance(kind, Component)}
PLACE = ("x", "y", "width", "height")


def by_being_open(element: Record) -> Iterable[bool]:
    """Lists the components alone."""
    return [not element.get("hidden")] if element["kind"] in COMPONENTS else ()


def live(elements: Mapping[str, Record]) -> Iterator[tuple[str, Record]]:
    """The components among a canvas's elements, closed ones too."""
    return ((key, e) for key, e in elements.items() if e["kind"] in COMPONENTS and not e.get("removed"))


async def open_in(call: Call, scene: Scene) -> list[tuple[str, Record]]:
    """The open components, in the order of their making."""
    elements = (await under(call, scene, by_being_open, [True])).records[ELEMENTS]
    return [pair for pair in live(elements) if not pair[1].get("hidden")]


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def fields_for(call: Call, kind: Component, given: Record, *, is_new: bool) -> Record:
    """The token says which agent it is, and the server's clock when."""
    fields = {kind.keys.get(key, key): value for key, value in given.items()}
    if fields.get("name", "") is None:
        fields["name"] = ""
    if isinstance(fields.get("text"), str):
        fields["text"] = fields["text"].removeprefix("\ufeff").replace("\r\n", "\n")
    agent = agent_of(call)
    if isinstance(fields.get("canvasGuidance"), dict):
        fields["canvasGuidance"] = fields["canvasGuidance"] | {"agent_id": agent}
    if kind.name == "tracker" and (is_new or "status" in fields):
        now = timestamp(call.engine.world.now())
        fields["completedAt"] = now if fields.get("status") in ("completed", "failed") else None
        if is_new:
            fields |= {"agentId": agent, "agentName": call.caller.name, "startedAt": now}
    return fields


def agent_of(call: Call) -> str:
    """The token's user, with the instance that tells apart those who share it."""
    return f"{call.caller.user}#{call.instance}" if call.instance else call.caller.user


def label(arguments: WriteArguments, words: str) -> None:
    """Name a new turn for people, if its caller has not."""
    if arguments.turn_id is None and arguments.turn_label is None:
        arguments.turn_label = words[:200]


def whereabouts(call: Call, address: Address) -> Record:
    return {
        "canvasId": address.canvas,
        "user_id": address.user,
        "session_id": address.session,
        "agent_id": agent_of(call),
    }


async def submit(
    call: Call, address: Address, operations: list[Record], report: Record, outside: Record | None = None
) -> Record:
    extras: Extras = {"report": whereabouts(call, address) | report, "outside": outside}
    try:
        answer = await call.submit(Edit(operations), **extras)
    except Refusal as refusal:
        raise refusal.without_operation() from None
    return answer | {"url": call.link(address.canvas)}


async def find(call: Call, address: Address, key: str) -> Record:
    if not address.exists:
        raise unknown(address, key, [])
    return await call.engine.read(address.canvas, call.caller, lambda writer: found_in(writer, address, key))


def found_in(writer: Writer, address: Address, key: str) -> Record:
    elements = writer.state.canvas.elements
    if (element := elements.get(key)) is None or element["kind"] not in COMPONENTS:
        raise unknown(address, key, [other for other, _ in live(elements)])
    if element.get("removed"):
        raise invalid("REMOVED", f"The component {quoted(key)} has been deleted.", "Present a new one.")
    return element


def unknown(address: Address, key: str, others: list[str]) -> Refusal:
    where = f"session {quoted(address.session)}" if address.session else "the default session"
    reason = f"There is no component {quoted(key)} in {where if address.user else 'this canvas'}."
    hint = "Use the canvas_id that a present tool returned, with the same user_id and session_id."
    near = near_matches(key, others)
    return invalid("UNKNOWN_ID", reason, f"Did you mean {', '.join(map(repr, near))}?" if near else hint, near=near)
