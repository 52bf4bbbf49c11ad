"""The audit: every call, refused ones too, and finding some among them."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Any, Literal, LiteralString

import msgspec
from msgspec import Meta, Struct

from impasto.canvas.values import Record
from impasto.eventlog.events import Event, decode_event

if TYPE_CHECKING:
    from impasto.projections.queries import View

_SHOWN_BYTES, _READ_BYTES = 2_000, 200_000

_Name = Annotated[str, Meta(max_length=256, pattern=r"^[^\x00]*$")]


class _Addressees(Struct, omit_defaults=True):
    session_id: _Name | None = None
    user_id: _Name | None = None


_decode_addressees = msgspec.json.Decoder(_Addressees).decode


def addressees_in(arguments: bytes) -> dict[str, str]:
    """The `session_id` and `user_id` among a call's arguments."""
    if b'_id"' in arguments:
        with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            return dict(msgspec.to_builtins(_decode_addressees(arguments)))
    return {}


def addressees(event: Event) -> tuple[str | None, str | None]:
    """The session and the user that a call named. A record that was cut or refused has them in its outcome."""
    if event.tool is None:
        return None, None
    found = addressees_in(bytes(event.arguments))
    if event.type == "called":
        found |= addressees_in(msgspec.json.encode(event.outcome))
    return found.get("session_id"), found.get("user_id")


class Filters(Struct, kw_only=True):
    user: _Name | None = None
    """The id or name of a token, or the `user_id` that a call addressed."""
    namesakes: list[str] = []
    """The ids of the people whose name `user` is."""
    agent: _Name | None = None
    """The id or name of an agent's token, its `agentId`, or the id and the `agentId` joined by a #."""
    session_id: _Name | None = None
    canvas: _Name | None = None
    tool: _Name | None = None
    outcome: Literal["ok", "refused"] | None = None
    since: float | None = None
    until: float | None = None


class Reach(Struct):
    """Whose calls someone may see: their own, those on their canvases, and their agents' that name no canvas."""

    user: str
    owners: Collection[str]
    agents: Collection[str]


Position = tuple[float, int, int]
"""A call's time, its append's sequence and its place there."""

_IS_AGENT = """split_part(left(body, 4000), '"kind":"', 2) LIKE 'agent%%'"""  # An event's first `kind` is its actor's.


async def calls(
    view: "View", filters: Filters, reach: Reach | None, before: Position | None, limit: int
) -> tuple[list[Record], Position | None]:
    """Newest first, and where the next page begins if there is one. No `reach` means every call."""
    wanted: list[tuple[LiteralString, Any]] = [
        ('%s::text[] && ARRAY["user", addressed, name]', filters.user and [filters.user, *filters.namesakes]),
        (f"""%s IN ("user", instance, name, "user" || '#' || instance) AND {_IS_AGENT}""", filters.agent),
        ("session = %s", filters.session_id),
        ("canvas = %s", filters.canvas),
        ("tool = %s", filters.tool),
        ("failed = %s", filters.outcome and filters.outcome == "refused"),
        ("time >= %s", filters.since),
        ("time < %s", filters.until),
    ]
    conditions = [(condition, [value]) for condition, value in wanted if value is not None]
    if reach is not None:
        seen = """("user" = %s OR (canvas = '-' AND "user" = ANY(%s::text[]))
                   OR canvas IN (SELECT id FROM canvases WHERE owner = ANY(%s::text[])))"""
        conditions.append((seen, [reach.user, list(reach.agents), list(reach.owners)]))
    if before is not None:
        conditions.append(("time <= %s AND (time, sequence, number) < (%s, %s, %s)", [before[0], *before]))
    rows = await view.rows(
        f"""SELECT time, sequence, number, canvas, "user", name, instance, tool, failed, session, addressed, turn,
                   revision, {_IS_AGENT}, CASE WHEN octet_length(body) < {_READ_BYTES} THEN body END
            FROM events WHERE tool IS NOT NULL {"".join(f" AND {condition}" for condition, _ in conditions)}
            ORDER BY time DESC, sequence DESC, number DESC LIMIT %s""",
        *(value for _, values in conditions for value in values),
        limit + 1,
    )
    page = await asyncio.to_thread(lambda: [_told(*row) for row in rows[:limit]])
    return page, rows[limit - 1][:3] if len(rows) > limit else None


def _told(time: float, sequence: int, number: int, *columns: Any) -> Record:
    canvas, user, name, instance, tool, failed, session, addressed, turn, revision, is_agent, body = columns
    told = {
        "id": f"{sequence}.{number}",
        "time": datetime.fromtimestamp(time, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "tool": tool,
        "ok": not failed,
        "actor": {"user": user, "name": name, "kind": "agent" if is_agent else "human", "instance": instance},
        "canvasId": None if canvas == "-" else canvas,
        "session_id": session,
        "user_id": addressed,
        "turnId": turn,
        "revision": revision,
    }
    if body is None:
        return told | {"arguments": "(too large to list)"}
    event = decode_event(body)
    arguments = bytes(event.arguments)
    if arguments.startswith(b'"'):  # They were cut, or could not be decoded, and are logged as a string.
        arguments = msgspec.json.decode(arguments).encode()
    shown = arguments[:_SHOWN_BYTES].decode(errors="ignore") + "…" * (len(arguments) >= _SHOWN_BYTES)
    refusal = {key: (event.outcome or {}).get(key) for key in ("code", "reason")} if failed else {}
    approval = (
        {"approvedBy": event.decision.by.label} if event.decision and event.decision.outcome == "accepted" else {}
    )
    return told | refusal | approval | {"milliseconds": event.milliseconds, "arguments": shown}
