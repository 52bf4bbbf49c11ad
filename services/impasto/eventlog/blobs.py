"""Images, imported files and oversized appends, each under its canvas and its hash (rule L6)."""

import asyncio
import base64
import hashlib

from nats.js import JetStreamContext
from nats.js.api import ObjectMeta, ObjectMetaOptions
from nats.js.errors import BucketNotFoundError, DigestMismatchError, NotFoundError
from nats.js.object_store import ObjectStore

from impasto.canvas.refusal import Refusal, failed
from impasto.eventlog.connection import subjects_of, unavailable_as_refusal

_BUCKET = "impasto-blobs"
_STREAM = f"OBJ_{_BUCKET}"
_CHUNK = 512 * 1024
_READ_SECONDS = 60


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
                found = await asyncio.wait_for(self._store.get(f"{canvas}/{content_hash}"), _READ_SECONDS)
            except NotFoundError:
                return None
            except DigestMismatchError:
                raise _damaged(canvas, content_hash) from None
        content = found.data or b""
        if await digest(content) != content_hash:
            raise _damaged(canvas, content_hash)
        return content, found.info.description or ""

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


def _damaged(canvas: str, content_hash: str) -> Refusal:
    return failed("DAMAGED_LOG", f"Blob {canvas}/{content_hash} does not match its hash.", "Restore a backup.")
