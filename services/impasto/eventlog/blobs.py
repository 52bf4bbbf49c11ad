"""Images, imported files and oversized appends, each under its canvas and its hash (rule L6)."""

import asyncio
import base64
import hashlib
from contextlib import aclosing

from nats.js import JetStreamContext
from nats.js.api import ObjectMeta, ObjectMetaOptions
from nats.js.errors import BucketNotFoundError, NotFoundError
from nats.js.object_store import ObjectStore

from impasto.canvas.refusal import failed
from impasto.eventlog.connection import subjects_of, unavailable_as_refusal
from impasto.eventlog.pulling import pull

_BUCKET = "impasto-blobs"
_STREAM = f"OBJ_{_BUCKET}"
_CHUNK = 512 * 1024


async def digest(content: bytes) -> str:
    if len(content) < _CHUNK:
        return hashlib.sha256(content).hexdigest()
    return (await asyncio.to_thread(hashlib.sha256, content)).hexdigest()


class Blobs:
    def __init__(self, jetstream: JetStreamContext, store: ObjectStore) -> None:
        self._jetstream, self._store = jetstream, store
        self._storing: dict[str, asyncio.Task[None]] = {}

    @classmethod
    async def open(cls, jetstream: JetStreamContext) -> "Blobs":
        try:
            return cls(jetstream, await jetstream.object_store(_BUCKET))
        except BucketNotFoundError:
            return cls(jetstream, await jetstream.create_object_store(_BUCKET))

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
                info = await self._store.get_info(f"{canvas}/{content_hash}")
            except NotFoundError:
                return None
        # The store's own get waits for ever for a chunk that NATS has dropped as damaged.
        chunks: list[bytes] = []
        if info.chunks:
            async with aclosing(pull(self._jetstream._nc, _STREAM, f"$O.{_BUCKET}.C.{info.nuid}", 0)) as batches:
                async for batch in batches:
                    chunks += (pulled.message.data for pulled in batch)
                    if not batch or len(chunks) >= info.chunks:
                        break
        content = b"".join(chunks)
        if await digest(content) != content_hash:
            reason = f"The image or file {canvas}/{content_hash} does not match its hash."
            raise failed("DAMAGED_LOG", reason, "Restore a backup.")
        return content, info.description or ""

    async def listed(self) -> dict[str, list[str]]:
        """The hashes under each canvas, or under whatever else keeps blobs."""
        found: dict[str, list[str]] = {}
        for subject in await subjects_of(self._jetstream, _STREAM, f"$O.{_BUCKET}.M.>"):
            canvas, _, content_hash = base64.urlsafe_b64decode(subject.rpartition(".")[2]).decode().rpartition("/")
            found.setdefault(canvas, []).append(content_hash)
        return found

    async def purge(self, canvas: str) -> int:
        """Gives how many there were. The store's own delete would leave a record of each."""
        hashes = (await self.listed()).get(canvas, [])
        with unavailable_as_refusal():
            for name in (f"{canvas}/{content_hash}" for content_hash in hashes):
                chunks = (await self._store.get_info(name, show_deleted=True)).nuid
                for subject in (f"C.{chunks}", f"M.{base64.urlsafe_b64encode(name.encode()).decode()}"):
                    await self._jetstream.purge_stream(_STREAM, subject=f"$O.{_BUCKET}.{subject}")
        return len(hashes)
