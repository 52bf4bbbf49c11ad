"""Backups: a copy of every stream and bucket. The read models need none, as the log gives them again."""

import re
import time
from collections import deque
from collections.abc import Iterator
from contextlib import aclosing
from typing import IO, Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from impasto.archive import ERASED, sealed
from impasto.archive.progress import Progress
from impasto.canvas.refusal import failed
from impasto.eventlog.log import EventLog
from impasto.eventlog.streams import LOG, OURS, Message, Stream, Streams

_MAX_BATCH = 256 * 2**20
_decode_batch = msgspec.msgpack.Decoder(list[Message]).decode


class BackupManifest(sealed.Manifest, kw_only=True):
    canvases: int
    streams: list[Stream]


class _Config(Struct):
    """What a restore hands to NATS, of a stream's settings."""

    name: str
    subjects: Annotated[list[str], Meta(min_length=1)]
    max_msgs_per_subject: int = -1
    max_age: Annotated[int, Meta(ge=0)] = 0
    duplicate_window: Annotated[int, Meta(ge=0)] = 0
    discard: Literal["old", "new"] = "new"
    allow_rollup_hdrs: bool = False
    allow_direct: bool = False
    deny_delete: bool = False


async def write_backup(log: EventLog, file: IO[bytes], progress: Progress) -> BackupManifest:
    """It holds every write that was acknowledged before it began. The server goes on meanwhile."""
    settings = await log.bucket("settings")
    erased, made = await settings.get(ERASED), time.time()
    canvases = len(await log.streams.subjects(LOG, "impasto.canvas.*"))
    total = sum([(await log.streams.about(name)).bytes for name in await log.streams.names()])
    streams: list[Stream] = []
    done = 0
    with sealed.start(file) as archive:
        while left := [name for name in await log.streams.names() if all(name != s.name for s in streams)]:
            stream = await log.streams.about(left[0])
            count = 0
            with archive.open(f"streams/{stream.name}", "w", force_zip64=True) as entry:
                async with aclosing(log.streams.read(stream)) as batches:
                    async for batch in batches:
                        packed = msgspec.msgpack.encode(batch)
                        entry.write(len(packed).to_bytes(4) + packed)
                        count, done = count + len(batch), done + len(packed)
                        progress("Copying", min(done, total), total)
            if await settings.get(ERASED) != erased:
                raise failed("BUSY", "A canvas was erased while the backup was being taken.", "Take it again.")
            if stream.name == LOG and count != stream.messages:
                reason = f"Only {count:,} of the log's {stream.messages:,} messages can be read."
                raise failed("DAMAGED_LOG", reason, "Keep your earlier backups, and run `impasto verify`.")
            streams.append(msgspec.structs.replace(stream, messages=count))
        manifest = BackupManifest(sort="backup", made=made, canvases=canvases, streams=streams)
        sealed.seal(archive, file, manifest)
    return manifest


class Backup:
    """A file that has been found whole, and of a format that this release reads."""

    def __init__(self, file: IO[bytes], progress: Progress) -> None:
        self._archive, self.manifest = sealed.unseal(file, "backup", BackupManifest, progress)
        names = [stream.name for stream in self.manifest.streams]
        if LOG not in names or not all(map(OURS.fullmatch, names)) or len(set(names)) < len(names):
            raise sealed.refused("backup", "does not hold Impasto's streams")
        for stream in self.manifest.streams:
            with sealed.reading("backup"):
                config = msgspec.convert(stream.config, _Config)
            if config.name != stream.name or not all(map(_subjects_of(stream).fullmatch, config.subjects)):
                raise sealed.refused("backup", f"describes {stream.name} as another stream")

    def check(self, progress: Progress) -> None:
        """Read it through, before anything is deleted to make room. Anyone can make a file with a right seal."""
        for _, messages in self._contents("Reading", progress):
            deque(messages, maxlen=0)

    async def fill(self, streams: Streams, progress: Progress) -> None:
        """Into a NATS that has none of Impasto's streams."""
        for stream, messages in self._contents("Restoring", progress):
            await streams.create(stream, messages)

    def _contents(self, doing: str, progress: Progress) -> Iterator[tuple[Stream, Iterator[Message]]]:
        """The log comes last, so that it is never whole alone."""
        total, done = sum(stream.messages for stream in self.manifest.streams), 0

        def messages(stream: Stream) -> Iterator[Message]:
            nonlocal done
            start, subjects = done, _subjects_of(stream)
            with sealed.reading("backup"), self._archive.open(f"streams/{stream.name}") as entry:
                while size := int.from_bytes(entry.read(4)):
                    for message in (batch := _decode_batch(entry.read(min(size, _MAX_BATCH)))):
                        if not subjects.fullmatch(message.subject) or _breaks_a_line(message.headers or {}):
                            raise sealed.refused("backup", f"has a message that cannot be from {stream.name}")
                        yield message
                    progress(doing, done := done + len(batch), total)
            if done - start != stream.messages:
                raise sealed.refused("backup", f"lacks some of the messages of {stream.name}")

        return ((stream, messages(stream)) for stream in reversed(self.manifest.streams))


def _subjects_of(stream: Stream) -> re.Pattern[str]:
    """On any other subject, a message would go to another stream or be a command to NATS."""
    kind, _, bucket = stream.name.partition("_")
    start = "impasto" if stream.name == LOG else f"${'KV' if kind == 'KV' else 'O'}.{bucket}"
    return re.compile(rf"{re.escape(start)}(\.[^.\s]+)+", re.ASCII)


def _breaks_a_line(headers: dict[str, str]) -> bool:
    return any("\r\n" in name or "\r\n" in value for name, value in headers.items())
