"""Where brand kits are kept: one for each account, apart from every canvas and its undo."""

import asyncio
import base64
from collections.abc import Callable
from dataclasses import dataclass

import msgspec

from impasto.canvas.refusal import failed, invalid, quoted
from impasto.canvas.values import Record
from impasto.engine.rights import Caller, forbidden
from impasto.formats.images import ImageFile
from impasto.formats.kbrand import Kit, Logo
from impasto.tools.call import Services
from impasto.tools.fonts import fetch_hints

_BUCKET = "brand-kits"


@dataclass(frozen=True)
class Shelf:
    """One account's kit, as a caller may use it."""

    services: Services
    account: str
    may_change: bool

    @classmethod
    async def of(cls, services: Services, caller: Caller, canvas: str | None) -> "Shelf":
        """All who edit a canvas design with its owner's kit. A guest on a share link cannot change that."""
        caller.check_editor("use a brand kit")
        canvas = canvas or caller.canvas
        owner = (await services.engine.reach(canvas, caller)).owner if canvas else None
        account = owner or caller.account
        return cls(services, account, account == caller.account or caller.canvas is None)

    async def kit(self) -> Kit:
        stored = await (await self.services.engine.log.bucket(_BUCKET)).get(self.account)
        return msgspec.json.decode(stored or b"{}", type=Kit)

    def check_may_change(self) -> None:
        if not self.may_change:
            raise forbidden("This token is for one canvas, and cannot change the brand kit of its owner.")

    async def change(self, edit: Callable[[Kit], None]) -> Kit:
        """What `edit` makes of the kit is stored, unless it raises. It runs again if another change comes between."""
        self.check_may_change()

        def edited(stored: bytes | None) -> bytes:
            edit(kit := msgspec.json.decode(stored or b"{}", type=Kit))
            return msgspec.json.encode(kit)

        bucket = await self.services.engine.log.bucket(_BUCKET)
        return msgspec.json.decode(await bucket.change(self.account, edited), type=Kit)

    async def store(self, image: ImageFile) -> str:
        return await self.services.engine.log.blobs.put(f"brand-{self.account}", image.content, image.media_type)

    async def image(self, logo: Logo) -> ImageFile:
        if (found := await self.services.engine.log.blobs.get(f"brand-{self.account}", logo.src)) is None:
            raise failed("DAMAGED_LOG", f"The image of the logo {quoted(logo.name)} is gone.", "Save it again.")
        return ImageFile(*found, logo.width, logo.height)

    async def exported(self) -> bytes:
        kit = await self.kit()
        for logo in kit.logos:
            image = await self.image(logo)
            logo.src = f"data:{image.media_type};base64,{base64.b64encode(image.content).decode()}"
        return await asyncio.to_thread(lambda: msgspec.json.format(msgspec.json.encode(kit)))

    async def take_file(self, content: bytes) -> list[str]:
        """Replace the kit with a .kbrand file's. Gives warnings."""
        self.check_may_change()
        given, images, warnings = await self.services.workers.run("impasto.formats.kbrand:read_kit", content)
        for logo, image in zip(given.logos, images, strict=True):
            logo.src = await self.store(image)
        await (await self.services.engine.log.bucket(_BUCKET)).put(self.account, msgspec.json.encode(given))
        return [*warnings, *await fetch_hints(self.services, (font.family for font in given.fonts.values()))]


def logo_named(kit: Kit, wanted: str | None) -> Logo:
    """By id, variant or name. With none, the primary one, or else the first."""
    if not kit.logos:
        raise invalid("UNKNOWN_ID", "The brand kit has no logo.", "save_brand_logo adds one.")
    for field in ("id", "variant", "name"):
        for logo in kit.logos:
            if getattr(logo, field).lower() == (wanted or "primary").lower():
                return logo
    if wanted is None:
        return kit.logos[0]
    known = ", ".join(f"{logo.id} ({logo.variant})" for logo in kit.logos)
    raise invalid("UNKNOWN_ID", f"The brand kit has no logo {quoted(wanted)}.", f"It has: {known}.")


def without_images(kit: Kit) -> Record:
    shown: Record = msgspec.to_builtins(kit)
    for logo in shown["logos"]:
        del logo["src"]
    return shown
