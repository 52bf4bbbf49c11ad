"""Sending files. They hold what users wrote, so no browser may run one, or guess its type."""

import os
from collections.abc import Iterator
from typing import IO
from urllib.parse import quote

from litestar.response import Stream

INERT = {
    "content-security-policy": "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'",
    "x-content-type-options": "nosniff",
}
"""Opened on its own, a user's SVG must not run as this site."""
UNCACHED = INERT | {"cache-control": "no-store"}
_CHUNK = 2**20


def attachment(name: str) -> dict[str, str]:
    return UNCACHED | {"content-disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}


def warned_of(warnings: list[str]) -> dict[str, str]:
    return {"impasto-warnings": quote("\n".join(warnings))}


def streamed(file: IO[bytes], name: str, media_type: str) -> Stream:
    """All of a flushed file, which is closed afterwards. Its position is left alone, since others may share that."""
    length = os.fstat(file.fileno()).st_size

    def chunks() -> Iterator[bytes]:
        with file:
            for offset in range(0, length, _CHUNK):
                yield os.pread(file.fileno(), _CHUNK, offset)

    return Stream(chunks(), media_type=media_type, headers=attachment(name) | {"content-length": str(length)})


def format_of(file: str) -> str:
    """The ending of export.FORMAT, and nothing for any other name."""
    stem, _, ending = file.lower().replace(".jpg", ".jpeg").partition(".")
    return ending if stem == "export" else ""
