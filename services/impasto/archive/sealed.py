"""The file that a bundle or a backup is: a ZIP with a manifest, sealed in its comment by the hash of all before it."""

import hashlib
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Literal, TypeVar
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import msgspec
from msgspec import Struct

from impasto import __version__
from impasto.archive.progress import Progress
from impasto.canvas.refusal import Refusal, invalid
from impasto.eventlog.events import FORMAT_VERSION

Sort = Literal["bundle", "backup"]
LAYOUT_VERSION = 1

_MANIFEST, _MAX_MANIFEST = "impasto.json", 64 * 2**20
_MARK = b"Impasto SHA-256 "
_DIGITS, _CHUNK = 64, 2**20
_UNREADABLE = (BadZipFile, zlib.error, EOFError, KeyError, NotImplementedError, RuntimeError, ValueError, OverflowError)
_COMMANDS = {"bundle": "impasto open", "backup": "impasto restore"}


class Manifest(Struct, kw_only=True, rename="camel"):
    sort: Sort
    layout: int = LAYOUT_VERSION
    format: int = FORMAT_VERSION
    """That of the events inside."""
    release: str = __version__
    made: float


_M = TypeVar("_M", bound=Manifest)


def start(file: IO[bytes]) -> ZipFile:
    return ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1)


def seal(archive: ZipFile, file: IO[bytes], manifest: Manifest) -> None:
    archive.writestr(_MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))
    archive.comment = _MARK + b"0" * _DIGITS
    archive.close()
    file.write(_hash_of(file, lambda *_: None))
    file.flush()


def _hash_of(file: IO[bytes], progress: Progress) -> bytes:
    """Of all but the digits at its end, where it leaves the file."""
    digest, size = hashlib.sha256(), file.seek(0, os.SEEK_END) - _DIGITS
    file.seek(0)
    for done in range(0, size, _CHUNK):
        digest.update(file.read(min(_CHUNK, size - done)))
        progress("Checking the file", done, size)
    return digest.hexdigest().encode()


def unseal(file: IO[bytes], sort: Sort, shape: type[_M], progress: Progress = lambda *_: None) -> tuple[ZipFile, _M]:
    """Refuses a file that is not whole, or not for this release."""
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    is_zip = file.read(4) == b"PK\x03\x04"
    file.seek(max(0, size - len(_MARK) - _DIGITS))
    is_sealed = file.read(len(_MARK)) == _MARK
    if not is_zip and not is_sealed:
        raise refused(sort, "is empty" if size == 0 else f"is not an Impasto {sort}")
    is_whole = is_sealed and _hash_of(file, progress) == file.read()
    try:
        archive = ZipFile(file)
        if _MANIFEST not in archive.namelist() and not is_sealed:
            raise refused(sort, f"is a ZIP, but not an Impasto {sort}")
        with archive.open(_MANIFEST) as entry:
            described = entry.read(_MAX_MANIFEST)
        _check_kind(msgspec.json.decode(described, type=_Kind), sort)  # A newer layout may be sealed in another way.
        if is_whole:
            return archive, msgspec.json.decode(described, type=shape)
        is_sealed = True
    except (*_UNREADABLE, OSError, msgspec.DecodeError) as error:
        if is_whole:
            raise refused(sort, f"has no manifest that can be read ({error!s:.200})") from None
    raise refused(sort, "has been altered: it does not match its checksum" if is_sealed else "is cut short")


class _Kind(Struct):
    sort: str
    layout: int
    format: int
    release: str = "?"


def _check_kind(kind: _Kind, sort: Sort) -> None:
    if kind.layout > LAYOUT_VERSION or kind.format > FORMAT_VERSION:
        reason = (
            f"This {sort} is from Impasto {kind.release[:20]!r}, in a newer format (layout {kind.layout}, events "
            f"{kind.format}). This release reads up to layout {LAYOUT_VERSION}, events {FORMAT_VERSION}."
        )
        raise invalid("NEWER_FORMAT", reason, "Upgrade Impasto.")
    if kind.sort != sort:
        hint = f"Use `{_COMMANDS[kind.sort]}`." if kind.sort in _COMMANDS else "Upgrade Impasto."
        raise invalid("INVALID_FILE", f"This file is a {kind.sort[:20]}, not a {sort}.", hint)


@contextmanager
def reading(sort: Sort) -> Iterator[None]:
    """For a file that has the right seal, and so was written wrongly or on purpose."""
    try:
        yield
    except (*_UNREADABLE, msgspec.DecodeError) as error:
        raise refused(sort, f"cannot be read ({error!s:.200})") from None


def refused(sort: Sort, fault: str) -> Refusal:
    return invalid("INVALID_FILE", f"The file {fault}.", f"Nothing was changed. Get the {sort} again from its source.")
