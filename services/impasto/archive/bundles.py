"""Writing a canvas into a bundle, and making a canvas from one.

A bundle has no Yjs bytes. Its canvas gets a new id, of which no browser holds a copy, so its document starts afresh.
"""

import asyncio
import time
from collections.abc import Iterable, Iterator
from contextlib import aclosing, suppress
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

from msgspec import Raw

from impasto.archive import sealed
from impasto.archive.bundle_file import CALLS, EVENTS, Bundle, BundleManifest
from impasto.archive.erasing import erase
from impasto.archive.masking import Mask
from impasto.archive.progress import Progress
from impasto.canvas.refusal import Refusal, failed
from impasto.engine.engine import Engine
from impasto.eventlog.events import FORMAT_VERSION, Append, decode_event, encode
from impasto.eventlog.log import APPEND_TYPE, EventLog, FencedError, Head, UnsureError
from impasto.eventlog.streams import LOG

_PART_BYTES = 128 * 1024


async def write_bundle(log: EventLog, canvas: str, file: IO[bytes], mask: Mask, progress: Progress) -> BundleManifest:
    manifest = BundleManifest(sort="bundle", made=time.time(), canvas=canvas, revision=0, events=0, calls=0, blobs={})
    until = await log.last_sequence(canvas)
    with sealed.start(file) as archive:
        with archive.open(EVENTS, "w", force_zip64=True) as entry:
            lines, done = bytearray(), 0
            async with aclosing(log.read(canvas, Head(), until)) as appends:
                async for stored in appends:
                    for event in stored.append.events:
                        if event.type != "caught_up":
                            lines += _line(event)
                            manifest.events += 1
                            manifest.revision = event.revision or manifest.revision
                    done += 1
                    if len(lines) > _PART_BYTES or stored.head.sequence == until:
                        await asyncio.to_thread(lambda part: entry.write(mask(part)), bytes(lines))
                        progress("Packing the history", done, done + stored.pending)
                        lines.clear()
        with archive.open(CALLS, "w", force_zip64=True) as entry:
            if await log.streams.subjects(LOG, f"impasto.calls.{canvas}"):
                async with aclosing(log.follow(0, canvas, "calls")) as batches:
                    async for batch in batches:
                        calls = [event for stored in batch for event in stored.append.events]
                        await asyncio.to_thread(lambda part: entry.write(mask(b"".join(map(_line, part)))), calls)
                        manifest.calls += len(calls)
                        if not batch or not batch[-1].pending:
                            break
        await _add_blobs(log, archive, manifest, mask, progress)
        if not await log.last_sequence(canvas):
            raise failed("BUSY", "The canvas was erased meanwhile.", "There is nothing left to pack.")
        await asyncio.to_thread(sealed.seal, archive, file, manifest)
    return manifest


def _line(event: Any) -> bytes:
    """Arguments are kept as they were sent. JSON can hold a line break only as spacing."""
    return encode(event).replace(b"\n", b" ") + b"\n"


async def _add_blobs(log: EventLog, archive: ZipFile, manifest: BundleManifest, mask: Mask, progress: Progress) -> None:
    hashes = (await log.blobs.listed()).get(manifest.canvas, [])
    for done, content_hash in enumerate(hashes):
        progress("Packing the images", done, len(hashes))
        if await log.blobs.media_type(manifest.canvas, content_hash) == APPEND_TYPE:
            continue
        if (blob := await log.blobs.get(manifest.canvas, content_hash)) is None:
            continue
        if await asyncio.to_thread(mask.finds_secret, blob[0]):
            manifest.withheld.append(content_hash)
        else:
            await asyncio.to_thread(archive.writestr, f"blobs/{content_hash}", blob[0])
            manifest.blobs[content_hash] = blob[1]


async def store_bundle(engine: Engine, path: Path, canvas: str, owner: str, progress: Progress) -> BundleManifest:
    """Make a canvas from a bundle that `bundle_check` has passed. If that fails halfway, none of it stays."""
    with path.open("rb") as file:
        bundle = await asyncio.to_thread(Bundle, file)
        try:
            await _store(engine.log, bundle, canvas, owner, progress)
        except BaseException as error:
            with suppress(Refusal):
                await asyncio.shield(erase(engine, canvas))
            if isinstance(error, FencedError | UnsureError):
                reason = "The bundle could not be stored whole: the log failed, or its canvas was used too early."
                raise failed("LOG_UNAVAILABLE", reason, "Open it again.") from error
            raise
    await engine.forget(canvas)  # Someone may have looked at it halfway.
    return bundle.manifest


async def _store(log: EventLog, bundle: Bundle, canvas: str, owner: str, progress: Progress) -> None:
    for done, (content_hash, media_type) in enumerate(bundle.blobs.items()):
        progress("Storing the images", done, len(bundle.blobs))
        await log.blobs.put(canvas, await asyncio.to_thread(bundle.blob, content_hash), media_type)
    head, done, parts = Head(), 0, _parts(_owned_by(owner, bundle.lines(EVENTS)))
    while events := await asyncio.to_thread(next, parts, None):
        head = await log.append(canvas, Append(FORMAT_VERSION, head.hash, events), head.sequence)
        progress("Storing the history", done := done + len(events), bundle.manifest.events)
    parts = _parts(line for line in bundle.lines(CALLS) if len(line) < _PART_BYTES)
    while events := await asyncio.to_thread(next, parts, None):
        await log.append_calls(canvas, encode(Append(FORMAT_VERSION, "", events)))


def _owned_by(owner: str, lines: Iterator[bytes]) -> Iterator[bytes]:
    first = decode_event(next(lines))
    first.owner = owner
    yield encode(first)
    yield from lines


def _parts(lines: Iterable[bytes]) -> Iterator[list[Any]]:
    """Many events share an append, since each append costs a write to disk. They need no decoding."""
    part, size = [], 0
    for line in lines:
        part.append(Raw(line))
        size += len(line)
        if size >= _PART_BYTES:
            yield part
            part, size = [], 0
    if part:
        yield part
