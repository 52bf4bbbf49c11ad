"""Keeping out of a bundle any token or API key that someone put on a canvas."""

import re

_SECRET = re.compile(rb"(?:imp_|sk-(?:ant|proj|or)-)([\w-]{40,})", re.ASCII)


class Mask:
    """It keeps lengths as they are, because later changes to a text count positions in it."""

    def __init__(self) -> None:
        self._seen: set[bytes] = set()

    def __call__(self, encoded: bytes) -> bytes:
        # A change to a text may hold a secret without its first and last letters, if those stayed as they were.
        self._seen.update(found[8:-4] for found in _SECRET.findall(encoded))
        for middle in self._seen:
            encoded = encoded.replace(middle, b"x" * len(middle))
        return encoded


def holds_secret(content: bytes) -> bool:
    return _SECRET.search(content) is not None
