"""A note inside a PNG that ties it to the scene that it shows, so that no other picture can stand in for it."""

import zlib

from impasto.formats.scoped.request import sha256

_KEY = b"tEXtScene\0"
_END = 12
"""The bytes of the IEND chunk."""
_LENGTH = len(_KEY) + 64 + 8


def sealed(png: bytes, scene: bytes) -> bytes:
    chunk = _KEY + sha256(png + scene).encode()
    return png[:-_END] + (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) + png[-_END:]


def shows(png: bytes, scene: bytes) -> bool:
    return png == sealed(png[: -_END - _LENGTH] + png[-_END:], scene)
