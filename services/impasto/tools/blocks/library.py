"""Where components are kept: a library for each account, apart from every canvas and its undo."""

import hashlib
import re
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass

import msgspec
from msgspec import Struct

from impasto.canvas.lookup import near_matches
from impasto.canvas.refusal import failed, invalid, quoted
from impasto.engine.engine import Engine
from impasto.engine.rights import Caller
from impasto.eventlog.locks import locked
from impasto.formats.kcomponent import Component, Manifest

MAX_COMPONENTS = 200

_BUCKET = "components"


class Entry(Struct):
    id: str
    manifest: Manifest
    """Without its thumbnail."""
    blob: str
    """The hash of the whole component, as JSON."""


def id_of(manifest: Manifest) -> str:
    """A component is known by its name and its author."""
    digest = hashlib.sha256(f"{manifest.name}\n{manifest.author}".casefold().encode()).hexdigest()
    return f"{re.sub('[^a-z0-9]+', '-', manifest.name.lower())[:32]}-{digest[:6]}".lstrip("-")


@dataclass(frozen=True)
class Library:
    engine: Engine
    account: str

    @classmethod
    def of(cls, engine: Engine, caller: Caller) -> "Library":
        caller.check_editor("use the component library")
        return cls(engine, caller.account)

    @property
    def changing(self) -> AbstractAsyncContextManager[None]:
        return locked(self.engine.log, f"{_BUCKET}.{self.account}")

    async def entries(self) -> list[Entry]:
        bucket = await self.engine.log.bucket(_BUCKET)
        return [msgspec.json.decode(value, type=Entry) for value in await bucket.values(f"{self.account}.")]

    async def entry(self, wanted: str) -> Entry:
        """By its id, or by a name that only one has."""
        bucket = await self.engine.log.bucket(_BUCKET)
        if re.fullmatch("[a-z0-9-]+", wanted) and (value := await bucket.get(f"{self.account}.{wanted}")):
            return msgspec.json.decode(value, type=Entry)
        entries = await self.entries()
        if len(named := [entry for entry in entries if entry.manifest.name.casefold() == wanted.casefold()]) == 1:
            return named[0]
        near = [entry.id for entry in named] or near_matches(wanted, [entry.id for entry in entries])
        hint = f"Did you mean {' or '.join(near)}?" if near else "list_components gives the ids."
        hint = hint if entries else "The library is empty. load_starter_pack fills it."
        raise invalid("UNKNOWN_ID", f"The library has no component {quoted(wanted)}.", hint)

    async def component(self, entry: Entry) -> Component:
        if (found := await self.engine.log.blobs.get(self._shelf(entry.id), entry.blob)) is None:
            raise failed("DAMAGED_LOG", f"The code of {quoted(entry.manifest.name)} is gone.", "Import it again.")
        return msgspec.json.decode(found[0], type=Component)

    async def put(self, component: Component) -> Entry:
        content = msgspec.json.encode(component)
        blob = await self.engine.log.blobs.put(self._shelf(id_of(component.manifest)), content, "application/json")
        entry = Entry(id_of(component.manifest), msgspec.structs.replace(component.manifest, thumbnail=""), blob)
        await (await self.engine.log.bucket(_BUCKET)).put(f"{self.account}.{entry.id}", msgspec.json.encode(entry))
        return entry

    async def remove(self, entry: Entry) -> None:
        await (await self.engine.log.bucket(_BUCKET)).delete(f"{self.account}.{entry.id}")
        await self.engine.log.blobs.purge(self._shelf(entry.id))

    def _shelf(self, key: str) -> str:
        return f"component-{self.account}-{key}"


def check_room(held: int, added: int) -> None:
    if held + added > MAX_COMPONENTS:
        reason = f"A library holds at most {MAX_COMPONENTS} components, and this would make {held + added}."
        raise invalid("TOO_LARGE", reason, "remove_component makes room.")
