"""The component library's tools."""

from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta

from impasto.canvas.kinds.html import PARTS
from impasto.canvas.reading import one_page
from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.values import Coordinate, Id, Length, Name, Record
from impasto.engine.tape import recorded
from impasto.formats.kcomponent import ICON_PACK, Component, Manifest, check_size
from impasto.tools.blocks.block_type import type_named
from impasto.tools.blocks.html import fitting, html_element
from impasto.tools.blocks.icon_packs import icons_of, install_pack, packs_of, remove_pack
from impasto.tools.blocks.library import Entry, Library, check_room, id_of
from impasto.tools.blocks.writing import add
from impasto.tools.call import Call
from impasto.tools.core.arguments import PAGE_BUDGET, UNTRUSTED, Cursor, Query
from impasto.tools.registry import Arguments, WriteArguments, tool

STARTER_PACK = Path(__file__).with_name("starter_pack")

_READ, _WRITE = "impasto.formats.kcomponent:read", "impasto.formats.kcomponent:write"
_LONGEST_NAME = 80


def listed(entry: Entry) -> Record:
    return {"id": entry.id, **msgspec.to_builtins(entry.manifest)}


class ListComponents(Arguments):
    category: Name | None = None
    query: Query = ""
    cursor: Cursor = "0"


@tool("blocks")
async def list_components(call: Call, arguments: ListComponents) -> Record:
    """List the component library. query searches names, authors, descriptions and tags."""
    entries, found = await Library.of(call.engine, call.caller).entries(), []
    for entry in entries:
        about = entry.manifest
        text = " ".join((about.name, about.author, about.description, about.category, *about.tags)).casefold()
        is_in_category = not arguments.category or arguments.category.casefold() == about.category.casefold()
        if is_in_category and all(word in text for word in arguments.query.casefold().split()):
            found.append(listed(entry))
    offset = int(arguments.cursor)
    page = one_page(found[offset:], PAGE_BUDGET)
    answer = {"components": page, "total": len(found), "untrusted": UNTRUSTED}
    if offset + len(page) < len(found):
        answer["nextCursor"] = str(offset + len(page))
    return answer if entries else answer | {"hint": "The library is empty. load_starter_pack fills it."}


class ImportComponent(WriteArguments):
    yaml: Annotated[str, Meta(description="The text of a .kcomponent file.")]
    replace: Annotated[bool, Meta(description="Replaces one with the same name and author.")] = False


@tool("blocks")
async def import_component(call: Call, arguments: ImportComponent) -> Record:
    """Add a .kcomponent file to the library: YAML with manifest (name), html, css and js, or an icon pack."""
    library = Library.of(call.engine, call.caller)
    check_size(len(arguments.yaml.encode()))
    component, warnings = await call.services.workers.run(_READ, arguments.yaml)
    about, key = component.manifest, id_of(component.manifest)
    async with library.changing:
        others = {entry.id: entry.manifest for entry in await library.entries()}
        if (old := others.pop(key, None)) and not arguments.replace:
            reason = f"The library has {quoted(about.name)} by the same author already."
            raise invalid("DUPLICATE_ID", reason, "Pass replace: true, or change its name.", id=key)
        check_room(len(others), 1)
        if about.type == ICON_PACK:
            warnings += await _install(call, component, list(others.values()))
        await library.put(component)
        if old and old.type == ICON_PACK and (about.type, about.prefix) != (ICON_PACK, old.prefix):
            await remove_pack(call, old.prefix)
    answer = {"id": key, "name": about.name, "outcome": "replaced" if old else "added", "warnings": warnings[:30]}
    return answer | ({"prefix": about.prefix, "icons": len(component.icons)} if about.type == ICON_PACK else {})


async def _install(call: Call, pack: Component, others: list[Manifest]) -> list[str]:
    """The library keeps the icons as they were cleaned, so that an export holds no script either."""
    about = pack.manifest
    if rival := next((other for other in others if (other.type, other.prefix) == (ICON_PACK, about.prefix)), None):
        reason = f"The pack {quoted(rival.name)} has the prefix {quoted(about.prefix)} already."
        raise invalid("DUPLICATE_ID", reason, "Change the prefix, or remove that pack.")
    warnings = await install_pack(call, about.prefix, about.name, about.license, pack.icons)
    installed = next(one for one in await packs_of(call.engine, call.caller) if one.prefix == about.prefix)
    pack.icons = await icons_of(call.engine, call.caller, installed)
    return warnings


class RemoveComponent(WriteArguments):
    id: Id


@tool("blocks", destructive=True, complexity=4)
async def remove_component(call: Call, arguments: RemoveComponent) -> Record:
    """Take a component or an icon pack out of the library, for good. Blocks that were made from it stay."""
    library = Library.of(call.engine, call.caller)
    async with library.changing:
        entry = await library.entry(arguments.id)
        await library.remove(entry)
        if entry.manifest.type == ICON_PACK:
            await remove_pack(call, entry.manifest.prefix)
    return {"removed": entry.id}


class AddComponent(WriteArguments):
    id: Id
    x: Coordinate | None = None
    y: Coordinate | None = None
    width: Length | None = None
    height: Length | None = None
    name: Name | None = None


@tool("blocks")
async def add_component(call: Call, arguments: AddComponent) -> Record:
    """Put a component of the library on the canvas as an HTML block. update_html_block's values then fills it."""

    async def load() -> Record:
        library = Library.of(call.engine, call.caller)
        entry = await library.entry(arguments.id)
        if (about := entry.manifest).type == ICON_PACK:
            hint = f'Add an icon block with the icon "{about.prefix}:NAME". search_icons gives the names.'
            raise invalid("WRONG_KIND", f"{quoted(about.name)} is an icon pack.", hint)
        component = await library.component(entry)
        code = {part: getattr(component, part) for part in PARTS}
        return code | {"name": about.name, "width": about.width, "height": about.height}

    given = {
        name: value for name in ("x", "y", "width", "height", "name") if (value := getattr(arguments, name)) is not None
    }
    return await add(call, type_named("html"), {}, await recorded("component", load) | given)


class ExportComponent(Arguments):
    component_id: Id | None = None
    block_id: Annotated[Id, Meta(description="An HTML block.")] | None = None
    name: Name | None = None
    offset: Annotated[int, Meta(ge=0, description="From nextOffset.")] = 0


@tool("blocks")
async def export_component(call: Call, arguments: ExportComponent) -> Record:
    """Get the .kcomponent file of a component of the library, or of an HTML block. A long one comes in pieces."""
    if (arguments.component_id is None) == (arguments.block_id is None):
        raise invalid("INVALID_ARGUMENTS", "A file comes from one source.", "Give either componentId or blockId.")
    if arguments.block_id is not None:
        block = await html_element(call, arguments.block_id)
        width, height = (round(min(max(block[side], 16), 4096)) for side in ("width", "height"))
        about = Manifest(block["name"].strip()[:_LONGEST_NAME] or "HTML block", width=width, height=height)
        component = Component(about, block["html"], block["css"], block["js"])
    else:
        library = Library.of(call.engine, call.caller)
        component = await library.component(await library.entry(arguments.component_id or ""))
    component.manifest.name = (arguments.name or "").strip()[:_LONGEST_NAME] or component.manifest.name
    text = await call.services.workers.run(_WRITE, component)
    piece = fitting(text[arguments.offset :], PAGE_BUDGET)
    more = {"nextOffset": end} if (end := arguments.offset + len(piece)) < len(text) else {}
    return {"name": component.manifest.name, "yaml": piece, **more, "untrusted": UNTRUSTED}


class LoadStarterPack(WriteArguments):
    pass


@tool("blocks")
async def load_starter_pack(call: Call, arguments: LoadStarterPack) -> Record:
    """Add the components that come with Impasto to the library: stat tile, charts, quote, checklist and more."""
    library = Library.of(call.engine, call.caller)
    pack = await call.services.workers.run("impasto.formats.kcomponent:read_folder", STARTER_PACK)
    async with library.changing:
        held = {entry.id for entry in await library.entries()}
        new = [component for component in pack if id_of(component.manifest) not in held]
        check_room(len(held), len(new))
        added = [await library.put(component) for component in new]
    return {
        "added": [{"id": entry.id, "name": entry.manifest.name} for entry in added],
        "alreadyInLibrary": len(pack) - len(new),
    }
