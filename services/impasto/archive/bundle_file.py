"""Reading a bundle: one canvas's events, its reads and refusals, and its images and files."""

import hashlib
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Annotated

from msgspec import Meta

from impasto.archive import sealed
from impasto.eventlog.events import Event, decode_event

EVENTS, CALLS = "events.jsonl", "calls.jsonl"
_MAX_UNPACKED, _MAX_PART = 32 * 2**30, 256 * 2**20

_Hash = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]
_MediaType = Annotated[str, Meta(max_length=200, pattern=r"^[\w.+-]+/[\w.+-]+(; ?[\w-]+=[\w-]+)?\Z")]


class BundleManifest(sealed.Manifest, kw_only=True):
    canvas: str
    """Its id on the server that it came from."""
    revision: int
    events: int
    calls: int
    blobs: dict[_Hash, _MediaType]
    withheld: list[_Hash] = []
    """Files that were left out, because they hold a secret."""


class Bundle:
    def __init__(self, file: IO[bytes]) -> None:
        self._archive, self.manifest = sealed.unseal(file, "bundle", BundleManifest)
        self.canvas, self.blobs = self.manifest.canvas, self.manifest.blobs
        if sum(entry.file_size for entry in self._archive.infolist()) > _MAX_UNPACKED:
            raise sealed.refused("bundle", "holds more than 32 GiB")

    @classmethod
    @contextmanager
    def open(cls, path: Path | str) -> Iterator["Bundle"]:
        with Path(path).open("rb") as file:
            yield cls(file)

    def lines(self, part: str) -> Iterator[bytes]:
        with sealed.reading("bundle"), io.BufferedReader(self._archive.open(part), 2**20) as entry:  # type: ignore[type-var]
            while line := entry.readline(_MAX_PART):
                yield line.rstrip()

    def events(self, part: str = EVENTS) -> Iterator[Event]:
        with sealed.reading("bundle"):
            yield from map(decode_event, self.lines(part))

    def calls(self) -> Iterator[Event]:
        return self.events(CALLS)

    def blob(self, content_hash: str) -> bytes:
        with sealed.reading("bundle"), self._archive.open(f"blobs/{content_hash}") as entry:
            content = entry.read(_MAX_PART)
        if hashlib.sha256(content).hexdigest() != content_hash:
            raise sealed.refused("bundle", f"has a blob, {content_hash}, that does not match its hash")
        return content
