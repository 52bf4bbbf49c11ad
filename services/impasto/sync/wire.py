"""lib0's encoding, which Yjs updates and the y-websocket protocol are written in."""

import struct
from typing import Any

from impasto.canvas.refusal import Refusal, invalid

_MAX_DEPTH = 4  # pycrdt overflows its stack on deep nesting. No field needs more than a list of pairs.
_FLOAT32, _FLOAT64 = struct.Struct(">f"), struct.Struct(">d")
_CONSTANTS = {126: None, 121: False, 120: True}


def damaged(reason: str) -> Refusal:
    return invalid("INVALID_UPDATE", reason, "Reconnect with a new document, and make the other edits again.")


class Reader:
    """Reading past the end raises IndexError."""

    __slots__ = ("data", "position")

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.position = 0

    def byte(self) -> int:
        self.position += 1
        return self.data[self.position - 1]

    def number(self) -> int:
        data, position = self.data, self.position
        value = data[position]
        if value > 127:
            value, shift = value & 127, 7
            while True:
                position += 1
                value |= (data[position] & 127) << shift
                if data[position] < 128:
                    break
                if (shift := shift + 7) > 49:
                    raise damaged("The update has a number of more than 56 bits.")
        self.position = position + 1
        return value

    def take(self, length: int) -> bytes:
        start = self.position
        self.position += length
        if self.position > len(self.data):
            raise IndexError
        return self.data[start : self.position]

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
            first = self.data[self.position]
            self.position += 1
            magnitude = first & 63 | (self.number() << 6 if first & 128 else 0)
            return -magnitude if first & 64 else magnitude
        if tag == 117 and depth < _MAX_DEPTH:
            return [self.value(depth + 1) for _ in range(self.number())]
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
            return {self.string(): self.value(depth + 1) for _ in range(self.number())}
        raise damaged("The update has a value that is not JSON, such as undefined, a BigInt or bytes.")


def number(value: int) -> bytes:
    encoded = bytearray()
    while value > 127:
        encoded.append(value & 127 | 128)
        value >>= 7
    encoded.append(value)
    return bytes(encoded)


def block(content: bytes) -> bytes:
    return number(len(content)) + content
