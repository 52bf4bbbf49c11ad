"""The messages of the y-websocket protocol, and one of our own."""

from enum import IntEnum
from typing import Any

import msgspec

from impasto.sync.wire import Reader, block, damaged

REFUSED, UNAUTHENTICATED, FORBIDDEN, NOT_FOUND = 4400, 4401, 4403, 4404
"""Close codes. y-websocket does not reconnect after one from 4400 to 4499."""
RECONNECT = 1012


class Message(IntEnum):
    STATE_VECTOR = 0
    DIFF = 1
    UPDATE = 2
    PRESENCE = 3
    PRESENCE_QUERY = 4


_SYNC, _AWARENESS, _AUTH, _QUERY_AWARENESS = range(4)
_NOTICE = 100
_SYNC_MESSAGES = (Message.STATE_VECTOR, Message.DIFF, Message.UPDATE)


def parse(data: bytes) -> tuple[Message, bytes]:
    try:
        # Each type is a number of one byte.
        if (message_type := data[0]) == _SYNC:
            return _SYNC_MESSAGES[data[1]], Reader(data, 2).block()
        if message_type == _AWARENESS:
            return Message.PRESENCE, Reader(data, 1).block()
        if message_type == _QUERY_AWARENESS:
            return Message.PRESENCE_QUERY, b""
    except IndexError:
        pass
    raise damaged("That is not a message of the y-websocket protocol.")


def sync(message: Message, payload: bytes) -> bytes:
    return bytes((_SYNC, message)) + block(payload)


def presence(payload: bytes) -> bytes:
    return bytes((_AWARENESS,)) + block(payload)


def denial(reason: str) -> bytes:
    """The only way that the protocol has of giving a stock client a reason."""
    return bytes((_AUTH, 0)) + block(reason.encode())


def notice(notice_type: str, **fields: Any) -> bytes:
    """Sent only to clients that ask for notices. The protocol itself cannot acknowledge or refuse an update."""
    return bytes((_NOTICE,)) + block(msgspec.json.encode({"type": notice_type, **fields}))


def stored(count: int) -> bytes:
    """The notice that every edit gets, made without an encoder."""
    content = b'{"type":"stored","count":%d}' % count
    return b"%c%c%b" % (_NOTICE, len(content), content)
