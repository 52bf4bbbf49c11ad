"""Whom a refused call was meant for. The audit must find it even if it was refused before that was worked out."""

from contextlib import suppress
from dataclasses import replace

import msgspec
from msgspec import Struct, field

from impasto.canvas.refusal import Refusal
from impasto.canvas.values import Id, Record
from impasto.tools.call import Call
from impasto.tools.present.sessions import address_of_canvas, address_of_session
from impasto.tools.registry import TOOLS


class _Named(Struct):
    """What can be read of arguments that are wrong in some other way."""

    canvas: Id | None = field(default=None, name="canvasId")
    instance: Id | None = field(default=None, name="agentId")
    agent_id: Id | None = None
    user_id: Id | None = None
    session_id: Id | None = None


_decode = msgspec.json.Decoder(_Named).decode


async def trace(call: Call) -> Record:
    """Point the call at its canvas, if its caller reaches that. Gives the user and the session, if it has them."""
    with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError, Refusal):
        named, tool = _decode(call.body), TOOLS.get(call.tool)
        call.connection = replace(call.connection, instance=named.instance or named.agent_id or call.instance)
        canvas = named.canvas or call.named_canvas
        if tool and "present" in tool.toolsets and (named.user_id or named.session_id or not canvas):
            address = await address_of_session(call.services, call.caller, named.user_id, named.session_id)
        elif canvas and call.named_canvas is None:
            address = await address_of_canvas(call.engine, call.caller, canvas)
        else:
            return {}
        if address.exists:
            call.connection = replace(call.connection, canvas=address.canvas)
        return {key: name for key, name in (("user_id", address.user), ("session_id", address.session)) if name}
    return {}
