"""The audit over HTTP."""

import re
from datetime import UTC, datetime
from typing import Annotated

import msgspec
from litestar import get
from litestar.params import Parameter

from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.values import Record
from impasto.engine.rights import FIRST_USER
from impasto.gateway.context import AnyRequest, converted, gateway_of
from impasto.gateway.guard import connection_of
from impasto.projections import audit

_UNITS = {"s": 1, "m": 60, "h": 3_600, "d": 86_400, "w": 604_800}
_KEYS = {"user", "agent", "session_id", "canvasId", "canvas", "tool", "outcome", "since", "until", "limit", "cursor"}


@get("/api/audit", summary="List calls, refused ones too, newest first")
async def list_calls(
    request: AnyRequest,
    user: str | None = None,
    agent: str | None = None,
    session_id: str | None = None,
    canvas: str | None = None,
    canvas_id: Annotated[str | None, Parameter(query="canvasId")] = None,
    tool: str | None = None,
    outcome: str | None = None,
    since: str | None = None,
    until: str | None = None,
    limit: Annotated[int, Parameter(ge=1, le=1000)] = 100,
    cursor: Annotated[str | None, Parameter(pattern=r"^\d{1,11}\.\d{1,20}_\d{1,18}_\d{1,9}$")] = None,
) -> Record:
    gateway, caller = gateway_of(request.scope), connection_of(request.scope).caller
    engine, canvas = gateway.engine, canvas_id or canvas or caller.canvas
    caller.check_editor("read the audit")
    # A filter that was passed over would make the answer look like something that it is not.
    if unknown := set(request.query_params) - _KEYS - {"instance", "alias"}:
        reason = f"The audit has no filter {quoted(min(unknown))}."
        raise invalid("INVALID_ARGUMENTS", reason, f"It takes: {', '.join(sorted(_KEYS))}.")
    if canvas is not None:
        await engine.reach(canvas, caller)
    words = {"user": user, "agent": agent, "session_id": session_id, "tool": tool, "outcome": outcome}
    times = {
        name: _moment(name, text, engine.world.now()) for name, text in (("since", since), ("until", until)) if text
    }
    given = {name: word or None for name, word in words.items()} | times
    filters: audit.Filters = converted(given, audit.Filters, "outcome is ok or refused.")
    filters.canvas, reach = canvas, None
    people = gateway.tokens.addressable(caller).items()
    filters.namesakes = [person for person, name in people if user and name.casefold() == user.casefold()]
    if canvas is None and caller.user != FIRST_USER:
        agents = [token.user for token in gateway.tokens.managed_by(caller) if token.kind == "agent"]
        reach = audit.Reach(caller.user, caller.owners or (), agents)
    before = msgspec.convert(cursor.split("_"), audit.Position, strict=False) if cursor else None
    await gateway.toolbox.flush()
    async with engine.models.at(await engine.log.last_sequence()) as view:
        calls, last = await audit.calls(view, filters, reach, before, limit)
    return {"ok": True, "calls": calls} | ({"nextCursor": "_".join(map(str, last))} if last else {})


def _moment(name: str, text: str, now: float) -> float:
    """Seconds since 1970, an age such as 15m, or ISO 8601, which is in UTC unless it says otherwise."""
    text = text.strip()
    if found := re.fullmatch(r"([0-9]{1,11}(?:\.[0-9]{1,9})?) ?([smhdw])", text, re.IGNORECASE):
        return now - float(found[1]) * _UNITS[found[2].lower()]
    if re.fullmatch(r"0|[0-9]{9,11}(\.[0-9]{1,9})?", text):
        return float(text)
    try:
        # The plus of a time zone that was not escaped arrives as a space.
        moment = datetime.fromisoformat(re.sub(r"(:\d\d(?:\.\d+)?) (\d\d:?\d\d)$", r"\1+\2", text.upper()))
    except ValueError:
        hint = "Give an age such as 15m, 2h or 7d, a time such as 2027-01-02T09:30Z, or seconds since 1970."
        raise invalid("INVALID_ARGUMENTS", f"{name} is {quoted(text)}, which is no time.", hint) from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


ROUTES = [list_calls]
