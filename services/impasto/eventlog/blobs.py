"""Images, imported files and oversized appends, each under its canvas and its hash (rule L6)."""

import asyncio
import base64
import hashlib
import secrets
from contextlib import suppress
from typing import Any

import msgspec

from impasto.canvas.refusal import Refusal, failed
from impasto.eventlog.connection import unavailable
from impasto.eventlog.jetstream import FencedError, JetStream, UnsureError
from impasto.eventlog.layout import BLOBS
from impasto.eventlog.outliving import outcome_of
from impasto.pacing import urgently

_STREAM = f"OBJ_{BLOBS}"
_CHUNKS, _INFO = f"$O.{BLOBS}.C.", f"$O.{BLOBS}.M."
_CHUNK = 512 * 1024


async def digest(content: bytes) -> str:
    if len(content) < _CHUNK:
        return hashlib.sha256(content).hexdigest()
    return (await urgently(hashlib.sha256, content)).hexdigest()


class Blobs:
    """In the object store's format. With nats-py's own put, two nodes that store one blob purge each other's chunks."""

    def __init__(self, jetstream: JetStream) -> None:
        self._jetstream = jetstream
        self._storing: dict[str, asyncio.Task[None]] = {}

    async def put(self, canvas: str, content: bytes, media_type: str) -> str:
        content_hash = await digest(content)
        name = f"{canvas}/{content_hash}"
        if name not in self._storing:  # Equal puts share one.
            self._storing[name] = asyncio.create_task(self._put(name, content_hash, content, media_type))
            self._storing[name].add_done_callback(lambda _: self._storing.pop(name))
        await outcome_of(self._storing[name])
        return content_hash

    async def _put(self, name: str, content_hash: str, content: bytes, media_type: str) -> None:
        while await self._info(name) is None:
            with suppress(FencedError):  # Another node was quicker.
                return await self._write(name, content_hash, content, media_type)
        return None

    async def _write(self, name: str, content_hash: str, content: bytes, media_type: str) -> None:
        """The blob exists once its description does, and the first description stays."""
        nuid, size = secrets.token_hex(11), min(_CHUNK, self._jetstream.client.max_payload // 2)
        starts = range(0, len(content), size)
        info = {"name": name, "description": media_type, "bucket": BLOBS, "nuid": nuid, "size": len(content)}
        info |= {"chunks": len(starts), "options": {"max_chunk_size": size}}
        info["digest"] = f"SHA-256={base64.urlsafe_b64encode(bytes.fromhex(content_hash)).decode()}"
        is_described, after = False, 0
        try:
            for start in starts:
                after = await self._jetstream.store(_STREAM, _CHUNKS + nuid, content[start : start + size], after, {})
            is_described = True
            await self._jetstream.store(_STREAM, _info_subject(name), msgspec.json.encode(info), 0, {})
        except (Refusal, UnsureError, FencedError) as error:
            if not (is_described and isinstance(error, UnsureError)):
                with suppress(Refusal):
                    await self._purge(_CHUNKS + nuid)
            raise unavailable("it did not confirm a file") if isinstance(error, UnsureError) else error from None

    async def _info(self, name: str) -> Any:
        kept = await self._jetstream.last(_STREAM, _info_subject(name))
        return kept and msgspec.json.decode(kept.data)

    async def media_type(self, canvas: str, content_hash: str) -> str | None:
        """None if the canvas has no such blob."""
        info = await self._info(f"{canvas}/{content_hash}")
        return None if info is None else str(info.get("description", ""))

    async def get(self, canvas: str, content_hash: str) -> tuple[bytes, str] | None:
        """The content and its media type."""
        if (info := await self._info(f"{canvas}/{content_hash}")) is None:
            return None
        chunks: list[bytes] = []
        after = 0
        while len(chunks) < info["chunks"] and (
            kept := await self._jetstream.next(_STREAM, _CHUNKS + info["nuid"], after)
        ):
            chunks.append(kept.data)
            after = kept.sequence
        content = b"".join(chunks)
        if await digest(content) != content_hash:
            reason = f"The image or file {canvas}/{content_hash} does not match its hash."
            raise failed("DAMAGED_LOG", reason, "Restore a backup.")
        return content, info.get("description") or ""

    async def listed(self) -> dict[str, list[str]]:
        """The hashes under each canvas, or under whatever else keeps blobs."""
        found: dict[str, list[str]] = {}
        for subject in await self._jetstream.subjects(_STREAM, f"{_INFO}>"):
            canvas, _, content_hash = base64.urlsafe_b64decode(subject.rpartition(".")[2]).decode().rpartition("/")
            found.setdefault(canvas, []).append(content_hash)
        return found

    async def purge(self, canvas: str) -> int:
        """Gives how many there were. It leaves no record of any."""
        hashes = (await self.listed()).get(canvas, [])
        for name in (f"{canvas}/{content_hash}" for content_hash in hashes):
            if info := await self._info(name):
                await self._purge(_CHUNKS + info["nuid"])
                await self._purge(_info_subject(name))
        return len(hashes)

    async def _purge(self, subject: str) -> None:
        await self._jetstream.ask("STREAM.PURGE", _STREAM, {"filter": subject})


def _info_subject(name: str) -> str:
    return _INFO + base64.urlsafe_b64encode(name.encode()).decode()
