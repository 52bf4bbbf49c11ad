"""The audit: every call, refused ones too, and finding some among them."""

from contextlib import suppress
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from impasto.eventlog.events import Event

_Name = Annotated[str, Meta(max_length=256, pattern=r"^[^\x00]*$")]


class _Addressees(Struct, omit_defaults=True):
    session_id: _Name | None = None
    user_id: _Name | None = None


_decode_addressees = msgspec.json.Decoder(_Addressees).decode


def addressees_in(arguments: bytes) -> dict[str, str]:
    """The `session_id` and `user_id` among a call's arguments."""
    if b'_id"' in arguments:
        with suppress(msgspec.DecodeError, RecursionError):
            return dict(msgspec.to_builtins(_decode_addressees(arguments)))
    return {}


def addressees(event: Event) -> tuple[str | None, str | None]:
    """The session and the user that a call named. A record whose arguments were cut has them in its outcome."""
    if event.tool is None:
        return None, None
    arguments = bytes(event.arguments)
    if arguments.startswith(b'"') and event.outcome:
        arguments = msgspec.json.encode(event.outcome)
    found = addressees_in(arguments)
    return found.get("session_id"), found.get("user_id")
