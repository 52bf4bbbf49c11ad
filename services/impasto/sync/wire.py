"""lib0's encoding, which Yjs updates and the y-websocket protocol are written in."""

import struct
from math import inf
from typing import Any

from impasto.canvas.refusal import Refusal, invalid

_MAX_DEPTH = 4  # pycrdt overflows its stack on deep nesting. No field needs more than a list of pairs.
ITEM_BYTES, VALUE_BYTES = 160, 48
_FLOAT32, _FLOAT64 = struct.Struct(">f"), struct.Struct(">d")
_CONSTANTS = {126: None, 121: False, 120: True}


def damaged(reason: str) -> Refusal:
    return invalid("INVALID_UPDATE", reason, "Reconnect with a new document, and make the other edits again.")


class Reader:
    """Reading past the end raises IndexError."""

    __slots__ = ("data", "position", "room")

    def __init__(self, data: bytes, position: int = 0, room: float = inf) -> None:
        self.data = data
        self.position = position
        self.room = room
        """Bytes of memory that what is still to be read may take."""

    def byte(self) -> int:
        self.position += 1
        return self.data[self.position - 1]

    def number(self) -> int:
        position = self.position
        value = self.data[position]
        self.position = position = position + 1
        if value < 128:
            return value
        value, scale = value - 128, 128
        for byte in self.data[position : position + 7]:
            position += 1
            if byte < 128:
                self.position = position
                return value + byte * scale
            value += (byte - 128) * scale
            scale *= 128
        if scale == 2**56:
            raise damaged("The update has a number of more than 56 bits.")
        raise IndexError

    def count(self, bytes_each: int) -> int:
        """The number of things that follow. Two bytes can stand for one that takes a hundred in memory."""
        count = self.number()
        self.room -= count * bytes_each
        if self.room < 0:
            raise damaged("The update has more items and values than the largest canvas. Split it.")
        return count

    def take(self, length: int) -> bytes:
        start = self.position
        self.position = end = start + length
        if end > len(self.data):
            raise IndexError
        return self.data[start:end]

    def block(self) -> bytes:
        return self.take(self.number())

    def string(self) -> str:
        try:
            return self.take(self.number()).decode()
        except UnicodeDecodeError:
            raise damaged("The update has text that is not valid UTF-8.") from None

    def value(self, depth: int = 0) -> Any:
        """A JSON-like value. A whole number comes back as an int."""
        tag = self.data[self.position]
        self.position += 1
        if tag == 125:
            signed = self.number()  # The seventh bit is the sign.
            magnitude = signed >> 7 << 6 | signed & 63
            return -magnitude if signed & 64 else magnitude
        if tag == 117 and depth < _MAX_DEPTH:
            return [self.value(depth + 1) for _ in range(self.count(VALUE_BYTES))]
        if tag == 119:
            return self.string()
        if tag in (124, 123):
            layout = _FLOAT32 if tag == 124 else _FLOAT64
            (number,) = layout.unpack(self.take(layout.size))
            return int(number) if number.is_integer() else number
        if tag in _CONSTANTS:
            return _CONSTANTS[tag]
        if depth == _MAX_DEPTH:
            raise damaged(f"The update has a value nested more than {_MAX_DEPTH} deep.")
        if tag == 118:
            return {self.string(): self.value(depth + 1) for _ in range(self.count(ITEM_BYTES))}
        raise damaged("The update has a value that is not JSON, such as undefined, a BigInt or bytes.")


def number(value: int) -> bytes:
    if value < 128:
        return b"%c" % value
    encoded = bytearray()
    while value > 127:
        encoded.append(value & 127 | 128)
        value >>= 7
    encoded.append(value)
    return bytes(encoded)


def block(content: bytes) -> bytes:
    return number(len(content)) + content
