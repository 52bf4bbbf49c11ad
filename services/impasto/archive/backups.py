"""Backups: a copy of every stream and bucket. The read models need none, as the log gives them again."""

import time
from collections.abc import Iterator
from contextlib import aclosing
from typing import IO

import msgspec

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
        if LOG not in names or not all(map(OURS.fullmatch, names)):
            raise sealed.refused("backup", "does not hold Impasto's streams")

    async def fill(self, streams: Streams, progress: Progress) -> None:
        """Into a NATS that has none of Impasto's streams. The log goes last, so that it is never whole alone."""
        total, done = sum(stream.messages for stream in self.manifest.streams), 0

        def messages(stream: Stream) -> Iterator[Message]:
            nonlocal done
            start = done
            with sealed.reading("backup"), self._archive.open(f"streams/{stream.name}") as entry:
                while size := int.from_bytes(entry.read(4)):
                    yield from (batch := _decode_batch(entry.read(min(size, _MAX_BATCH))))
                    progress("Restoring", done := done + len(batch), total)
            if done - start != stream.messages:
                raise sealed.refused("backup", f"lacks some of the messages of {stream.name}")

        for stream in reversed(self.manifest.streams):
            await streams.create(stream, messages(stream))
