"""Fetching a chosen family once. NATS keeps it, and a folder holds the copy that text is set and served from."""

import asyncio
import os
import shutil
import tempfile
import time
from collections.abc import Coroutine, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from impasto.canvas.refusal import Refusal, failed, invalid
from impasto.canvas.values import Record
from impasto.cluster.cluster import Cluster
from impasto.eventlog.log import EventLog
from impasto.outside.google_fonts import fetch_family
from impasto.pacing import compute
from impasto.render.families import FOLDER_VARIABLE, INDEX, Cut, cuts_of, folder_of, key_of
from impasto.render.font_catalogue import Family, family_named, style_hints, unknown_family
from impasto.render.html.page import families_in

if TYPE_CHECKING:
    from impasto.tools.call import Call, Services

_BUCKET, _BLOBS = "fonts", "_fonts"
_STORED, _LOOK_SECONDS = "font_stored", 5
_REST_SECONDS = 30
"""After a failure, so that a server with no network does not make every edit wait."""
FAMILIES_A_CALL = 12

_Stored = list[tuple[Cut, str]]
"""Each file, with its blob's hash."""

_fetching: dict[str, asyncio.Task[None]] = {}
_failures: dict[str, tuple[float, str]] = {}


async def restore_fonts(log: EventLog, folder: Path) -> None:
    """Run before any text is measured. After a backup is restored, the folder is filled again from NATS."""
    os.environ[FOLDER_VARIABLE] = str(folder)
    for key in await (await log.bucket(_BUCKET)).keys(""):
        if not cuts_of(key):
            await _copy_stored(log, key)


def follow_fonts(log: EventLog, cluster: Cluster) -> Coroutine[Any, Any, None]:
    """A node is told at once of a font that another has fetched. Run the result, to find those it did not hear of."""

    async def copy(key: bytes) -> bytes:
        if not cuts_of(key.decode()):
            await _copy_stored(log, key.decode())
        return b""

    async def keep_looking() -> None:
        seen = 0
        while cluster.is_shared:
            await asyncio.sleep(_LOOK_SECONDS)
            with suppress(Refusal, OSError):
                async for revision, key, _ in (await log.bucket(_BUCKET)).changes(seen):
                    await copy(key.encode())
                    seen = revision

    cluster.offer(_STORED, copy)
    return keep_looking()


async def ensure_family(services: "Services", name: str) -> Family:
    """Refuses a family that does not exist, or cannot be had."""
    if (family := family_named(name)) is None:
        raise invalid("UNKNOWN_FONT", unknown_family(name), "search_fonts lists the families.")
    if not cuts_of(name):
        failed_at, cause = _failures.get(family.name, (-_REST_SECONDS, ""))
        if time.monotonic() > failed_at + _REST_SECONDS:
            if family.name not in _fetching:
                _fetching[family.name] = asyncio.create_task(_fetch(services, family))
                _fetching[family.name].add_done_callback(lambda _: _fetching.pop(family.name))
            await asyncio.shield(_fetching[family.name])
            cause = _failures.get(family.name, (0, ""))[1]
        if not cuts_of(name):
            reason = f"{family.name} could not be fetched: {cause.rstrip('.')}."
            raise failed("FONT_UNAVAILABLE", reason, "Choose a bundled family, or try again later.")
    return family


async def fetch_hints(services: "Services", names: Iterable[str]) -> list[str]:
    """Fetch those that are not here yet, and say which will not show."""

    async def hints(name: str) -> list[str]:
        try:
            await ensure_family(services, name)
        except Refusal as refusal:
            return [refusal.reason + " A bundled font stands in." * (refusal.code == "FONT_UNAVAILABLE")]
        return []

    absent = list({key_of(name): name for name in names if not cuts_of(name)}.values())
    if len(absent) > FAMILIES_A_CALL:
        reason = f"One call can bring in at most {FAMILIES_A_CALL} new font families, and this has {len(absent)}."
        raise invalid("TOO_LARGE", reason, "Split the call.")
    return [hint for found in await asyncio.gather(*map(hints, absent)) for hint in found]


async def font_hints(call: "Call", family: str, weight: int, italic: bool) -> tuple[str, list[str]]:
    """Fetch a family. Gives its name as the catalogue spells it, and what will not look as it was asked for."""
    hints, known = await fetch_hints(call.services, [family]), family_named(family)
    is_alias = family in ("sans", "serif", "mono")
    return known.name if known and not is_alias else family, hints + style_hints(family, weight, italic)


async def fetch_for(call: "Call", operations: list[Record]) -> list[str]:
    """Before a write, so that the sizes which it stores are those of the right font."""
    names = {name for operation in operations if isinstance(name := operation.get("fontFamily"), str)}
    if not (absent := sorted(name for name in names if len(name) <= 80 and not cuts_of(name))):
        return []
    await call.engine.writer(call.canvas, call.caller)  # Nothing is fetched for a canvas that is out of reach.
    return await fetch_hints(call.services, absent)


async def absent_families(elements: list[Record]) -> list[str]:
    """A canvas that came as a file, an edit through /sync or a failed fetch can leave a family that is not here."""

    def absent() -> list[str]:
        names = {element.get("fontFamily", "sans") for element in elements}
        for block in blocks:
            # The hint on a name that is not in Google Fonts came when the block was written.
            names.update(filter(family_named, families_in(block.get("css", ""), block.get("html", ""))))
        return sorted(name for name in names if not cuts_of(name))[:FAMILIES_A_CALL]

    blocks = [element for element in elements if element["kind"] == "html"]
    return await compute(bool(blocks), absent)


async def _fetch(services: "Services", family: Family) -> None:
    log = services.engine.log
    try:
        if await _copy_stored(log, key_of(family.name)):
            return
        fetched = await fetch_family(family.name, [(cut.weight, cut.italic) for cut in family.cuts()])
        await services.workers.run("impasto.formats.font_files:check_fonts", list(fetched.values()))
        files = {Cut(family.name, *style): content for style, content in fetched.items()}
        stored = [(cut, await log.blobs.put(_BLOBS, content, "font/ttf")) for cut, content in files.items()]
        # Of two nodes that fetch at once, both use the files of the first.
        await (await log.bucket(_BUCKET)).set_default(key_of(family.name), msgspec.json.encode(stored))
        if not await _copy_stored(log, key_of(family.name)):
            await asyncio.to_thread(_write, files)
        if services.engine.cluster.is_shared:
            await services.engine.cluster.ask_all(_STORED, key_of(family.name).encode())
    except Refusal as refusal:
        _failures[family.name] = time.monotonic(), refusal.reason


async def _copy_stored(log: EventLog, key: str) -> bool:
    files = {}
    for cut, content_hash in msgspec.json.decode(await (await log.bucket(_BUCKET)).get(key) or b"[]", type=_Stored):
        if (blob := await log.blobs.get(_BLOBS, content_hash)) is None:
            return False
        files[cut] = blob[0]
    if files:
        await asyncio.to_thread(_write, files)
    return bool(files)


def _write(files: dict[Cut, bytes]) -> None:
    target = folder_of(next(iter(files)).family)
    target.parent.mkdir(exist_ok=True)
    staged = Path(tempfile.mkdtemp(dir=target.parent, prefix="."))
    contents = {cut.path.name: content for cut, content in files.items()} | {INDEX: msgspec.json.encode(list(files))}
    for name, content in contents.items():
        with (staged / name).open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
    if target.exists() and not (target / INDEX).exists():
        shutil.rmtree(target, ignore_errors=True)
    try:
        staged.rename(target)
    except OSError:
        shutil.rmtree(staged)
        if not (target / INDEX).exists():  # Workers share the folder, and another may have been quicker.
            raise
