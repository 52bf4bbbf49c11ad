"""Reading a whole canvas's records from MessagePack."""

from typing import TypeVar

import msgspec

_T = TypeVar("_T")
_split = msgspec.msgpack.Decoder(dict[str, dict[str, msgspec.Raw]]).decode


def unpacked(packed: bytes | msgspec.Raw, shape: type[_T]) -> dict[str, dict[str, _T]]:
    """By root and id. It decodes one at a time, since no other thread runs during a call of the decoder."""
    decode = msgspec.msgpack.Decoder(shape).decode
    return {root: {key: decode(raw) for key, raw in held.items()} for root, held in _split(packed).items()}
