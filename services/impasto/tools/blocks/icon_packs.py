"""The icon packs that an account has installed. An element keeps a copy of its icon, so it outlives the pack."""

import re
from typing import Any

import msgspec
from msgspec import Struct

from impasto.canvas.refusal import invalid, quoted
from impasto.engine.engine import Engine
from impasto.engine.rights import Caller
from impasto.tools.call import Call

MAX_PACKS, MAX_ICONS = 50, 2_000

_BUCKET = "icon-packs"
_PREFIX = re.compile(r"[a-z][a-z0-9-]{0,31}")
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,79}")
_KEPT = 4


class Pack(Struct, frozen=True):
    prefix: str
    name: str
    license: str
    blob: str
    """The hash of its icons, as JSON. They would not fit in a bucket's value."""
    names: tuple[str, ...]


_loaded: dict[str, dict[str, str]] = {}
"""The icons of the packs last used, by their hash."""


def _shelf(caller: Caller) -> str:
    return f"icons-{caller.account}"


async def packs_of(engine: Engine, caller: Caller) -> list[Pack]:
    bucket = await engine.log.bucket(_BUCKET)
    return [msgspec.json.decode(value, type=Pack) for value in await bucket.values(f"{caller.account}.")]


async def icons_of(engine: Engine, caller: Caller, pack: Pack) -> dict[str, str]:
    if (icons := _loaded.pop(pack.blob, None)) is None:
        found = await engine.log.blobs.get(_shelf(caller), pack.blob)
        icons = msgspec.json.decode(found[0], type=dict[str, str]) if found else {}
    _loaded[pack.blob] = icons
    for old in list(_loaded)[:-_KEPT]:
        del _loaded[old]
    return icons


async def install_pack(call: Call, prefix: str, name: str, license: str, icons: dict[Any, Any]) -> list[str]:
    """It replaces a pack with the same prefix. Gives warnings."""
    _check(prefix, icons)
    others = [pack for pack in await packs_of(call.engine, call.caller) if pack.prefix != prefix]
    if len(others) >= MAX_PACKS:
        raise invalid("TOO_LARGE", f"An account holds at most {MAX_PACKS} icon packs.", "Remove one.")
    kept, warnings = await call.services.workers.run("impasto.render.icons:cleaned", icons)
    blob = await call.engine.log.blobs.put(_shelf(call.caller), msgspec.json.encode(kept), "application/json")
    bucket = await call.engine.log.bucket(_BUCKET)
    await bucket.put(
        f"{call.caller.account}.{prefix}", msgspec.json.encode(Pack(prefix, name, license, blob, (*kept,)))
    )
    return list(warnings)


async def remove_pack(call: Call, prefix: str) -> None:
    if all(pack.prefix != prefix for pack in await packs_of(call.engine, call.caller)):
        raise invalid("UNKNOWN_ID", f"There is no icon pack {quoted(prefix)}.", "search_icons lists the sets.")
    await (await call.engine.log.bucket(_BUCKET)).delete(f"{call.caller.account}.{prefix}")


def _check(prefix: str, icons: dict[Any, Any]) -> None:
    if not _PREFIX.fullmatch(prefix):
        hint = "Use up to 32 small letters, digits and hyphens, starting with a letter."
        raise invalid("INVALID_FILE", f"{quoted(prefix)} cannot be an icon pack's prefix.", hint)
    if not 0 < len(icons) <= MAX_ICONS:
        reason = f"An icon pack has 1 to {MAX_ICONS:,} icons, and this one has {len(icons):,}."
        raise invalid("TOO_LARGE" if icons else "INVALID_FILE", reason, "`icons` maps each name to its SVG.")
    for name, art in icons.items():
        if not (isinstance(name, str) and _NAME.fullmatch(name)):
            hint = "A name is text of up to 80 letters, digits, _ and -. Put one that is all digits in quotes."
            raise invalid("INVALID_FILE", f"{quoted(str(name))} cannot be an icon's name.", hint)
        if not isinstance(art, str):
            raise invalid("INVALID_FILE", f"The icon {quoted(name)} is not text.", "Give its SVG markup.")
