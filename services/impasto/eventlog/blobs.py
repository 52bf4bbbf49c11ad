"""Images, imported files and oversized appends, each under its canvas and its hash (rule L6)."""

import asyncio
import hashlib

from nats.js import JetStreamContext
from nats.js.api import ObjectMeta, ObjectMetaOptions
from nats.js.errors import BucketNotFoundError, NotFoundError
from nats.js.object_store import ObjectStore

from impasto.canvas.refusal import failed
from impasto.eventlog.connection import unavailable_as_refusal

_BUCKET = "impasto-blobs"
_CHUNK = 512 * 1024
_READ_SECONDS = 60


async def digest(content: bytes) -> str:
    if len(content) < _CHUNK:
        return hashlib.sha256(content).hexdigest()
    return (await asyncio.to_thread(hashlib.sha256, content)).hexdigest()


class Blobs:
    def __init__(self, store: ObjectStore) -> None:
        self._store = store
        self._storing: dict[str, asyncio.Task[None]] = {}

    @classmethod
    async def open(cls, jetstream: JetStreamContext) -> "Blobs":
        try:
            return cls(await jetstream.object_store(_BUCKET))
        except BucketNotFoundError:
            return cls(await jetstream.create_object_store(_BUCKET))

    async def put(self, canvas: str, content: bytes, media_type: str) -> str:
        content_hash = await digest(content)
        # A second put under one name purges the chunks of the first, perhaps under a reader. So equal puts share one.
        name = f"{canvas}/{content_hash}"
        if name not in self._storing:
            self._storing[name] = asyncio.create_task(self._put(canvas, content_hash, content, media_type))
            self._storing[name].add_done_callback(lambda _: self._storing.pop(name))
        await asyncio.shield(self._storing[name])
        return content_hash

    async def _put(self, canvas: str, content_hash: str, content: bytes, media_type: str) -> None:
        if await self.media_type(canvas, content_hash) is None:
            name = f"{canvas}/{content_hash}"
            meta = ObjectMeta(name=name, description=media_type, options=ObjectMetaOptions(max_chunk_size=_CHUNK))
            with unavailable_as_refusal():
                await self._store.put(name, content, meta)

    async def media_type(self, canvas: str, content_hash: str) -> str | None:
        """None if the canvas has no such blob."""
        with unavailable_as_refusal():
            try:
                return (await self._store.get_info(f"{canvas}/{content_hash}")).description
            except NotFoundError:
                return None

    async def get(self, canvas: str, content_hash: str) -> tuple[bytes, str] | None:
        """The content and its media type."""
        with unavailable_as_refusal():
            try:
                found = await asyncio.wait_for(self._store.get(f"{canvas}/{content_hash}"), _READ_SECONDS)
            except NotFoundError:
                return None
        content = found.data or b""
        if await digest(content) != content_hash:
            raise failed("DAMAGED_LOG", f"Blob {content_hash} does not match its hash.", "Restore it from a backup.")
        return content, found.info.description or ""
