"""The brand kit's tools."""

from copy import deepcopy
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.values import Coordinate, Id, Record, rounded
from impasto.engine.tape import recorded
from impasto.formats import kbrand
from impasto.formats.kbrand import BrandColor, BrandFont, Kit, Logo, LogoName, Variant
from impasto.render.font_catalogue import family_named, near_names
from impasto.tools.blocks.block_type import type_named
from impasto.tools.blocks.writing import add, element_of
from impasto.tools.brand_kits import Shelf, logo_named, without_images
from impasto.tools.call import Call
from impasto.tools.files import load_image, store_image
from impasto.tools.fonts import fetch_hints
from impasto.tools.images import StoredImage
from impasto.tools.registry import Arguments, WriteArguments, tool

_Font = Annotated[Any, Meta(description="A family, or null to remove it.", extra_json_schema={"type": "string"})]


async def _shelf(call: Call) -> Shelf:
    return await Shelf.of(call.services, call.caller, call.named_canvas)


class GetBrandKit(Arguments):
    pass


@tool("blocks")
async def get_brand_kit(call: Call, arguments: GetBrandKit) -> Record:
    """Read the brand's colours, fonts, logos and guidelines. Call it before a new design, and follow it."""
    kit = await (await _shelf(call)).kit()
    if kit == Kit():
        return {"empty": True, "hint": "Follow get_design_guide. If the user gives a brand, use update_brand_kit."}
    return without_images(kit)


class _Color(BrandColor, forbid_unknown_fields=True):
    pass


class _Fonts(Struct, forbid_unknown_fields=True):
    heading: _Font = msgspec.UNSET
    body: _Font = msgspec.UNSET
    code: _Font = msgspec.UNSET


class _LogoChange(Struct, forbid_unknown_fields=True):
    id: Id
    name: LogoName | None = None
    variant: Variant | None = None


class UpdateBrandKit(WriteArguments):
    name: kbrand.KitName | None = None
    colors: Annotated[list[_Color], Meta(max_length=kbrand.MAX_COLORS, description="Replaces all.")] | None = None
    fonts: _Fonts | None = None
    logos: Annotated[list[_LogoChange], Meta(max_length=kbrand.MAX_LOGOS)] = []
    remove_logos: Annotated[list[Id], Meta(max_length=kbrand.MAX_LOGOS)] = []
    notes: kbrand.Notes | None = None


@tool("blocks", destructive=True)
async def update_brand_kit(call: Call, arguments: UpdateBrandKit) -> Record:
    """Make or change the brand kit. What is left out stays. It is saved at once, and canvas undo does not cover it."""
    shelf = await _shelf(call)
    given = msgspec.to_builtins(arguments.fonts) or {}
    fonts = {role: None if font is None else _font(role, font) for role, font in given.items()}

    def edit(kit: Kit) -> None:
        before = deepcopy(kit)
        kit.name = kit.name if arguments.name is None else arguments.name.strip()
        kit.notes = kit.notes if arguments.notes is None else arguments.notes
        kit.colors = kit.colors if arguments.colors is None else list(map(kbrand.checked_color, arguments.colors))
        kit.fonts = {role: font for role, font in (kit.fonts | fonts).items() if font}
        for change in arguments.logos:
            logo = logo_named(kit, change.id)
            logo.name, logo.variant = change.name or logo.name, change.variant or logo.variant
        removed = [logo_named(kit, key) for key in arguments.remove_logos]
        kit.logos = [logo for logo in kit.logos if logo not in removed]
        if kit == before:
            raise invalid("NOTHING_CHANGED", "The brand kit is already like that.", "There is no need to retry.")

    kit = await shelf.change(edit)
    hints = await fetch_hints(call.services, (font.family for font in fonts.values() if font))
    return {"saved": True, "brandKit": without_images(kit)} | ({"hints": hints} if hints else {})


def _font(role: str, given: object) -> BrandFont:
    try:
        font = msgspec.convert({"family": given} if isinstance(given, str) else given, BrandFont)
    except msgspec.ValidationError as error:
        raise invalid("INVALID_ARGUMENTS", f"{error}, in fonts.{role}.", "Give a family's name, or null.") from None
    if font.source == "system":
        return font
    if (family := family_named(font.family)) is None:
        near = near_names(font.family)
        hint = f"Did you mean {' or '.join(near)}?" if near else "search_fonts lists the families."
        raise invalid("UNKNOWN_FONT", f"The {role} font {quoted(font.family)} is not in Google Fonts.", hint)
    return BrandFont(family.name)


class SaveBrandLogo(WriteArguments):
    name: LogoName
    variant: Annotated[Variant, Meta(description="By default primary for the first, and then mark.")] | None = None
    svg: Annotated[str, Meta(description="Markup. Scripts and links are taken out.")] | None = None
    src: Annotated[str, Meta(description="A data:image/ URL.")] | None = None
    block_id: Annotated[Id, Meta(description="An image block of the canvas.")] | None = None


@tool("blocks")
async def save_brand_logo(call: Call, arguments: SaveBrandLogo) -> Record:
    """Add a logo to the brand kit, from one of svg, src and blockId."""
    shelf = await _shelf(call)
    shelf.check_may_change()
    image = await call.services.workers.run("impasto.formats.kbrand:read_logo", await _source(call, arguments))
    _check_room(await shelf.kit())  # Before its image is stored.
    src = await shelf.store(image)

    def own_logo(kit: Kit) -> Logo | None:
        return next((logo for logo in kit.logos if (logo.name, logo.src) == (arguments.name, src)), None)

    def edit(kit: Kit) -> None:
        if (logo := own_logo(kit)) is None:  # A retry finds the logo that its first try saved.
            _check_room(kit)
            variant: Variant = "mark" if kit.logos else "primary"
            logo = Logo(kbrand.free_id(kit.logos), arguments.name, variant, src, image.width, image.height)
            kit.logos.append(logo)
        logo.variant = arguments.variant or logo.variant

    logo = own_logo(await shelf.change(edit))
    assert logo is not None
    return {"saved": True, "logo": without_images(Kit(logos=[logo]))["logos"][0]}


def _check_room(kit: Kit) -> None:
    if len(kit.logos) >= kbrand.MAX_LOGOS:
        reason = f"A brand kit holds at most {kbrand.MAX_LOGOS} logos."
        raise invalid("TOO_LARGE", reason, "Remove one with update_brand_kit.")


async def _source(call: Call, arguments: SaveBrandLogo) -> str | bytes:
    if sum(source is not None for source in (arguments.svg, arguments.src, arguments.block_id)) != 1:
        raise invalid("INVALID_ARGUMENTS", "A logo comes from one source.", "Give one of svg, src and blockId.")
    if arguments.src is not None and not arguments.src.startswith("data:image/"):
        raise invalid("INVALID_ARGUMENTS", "src is no data:image/ URL.", "Add an image block, and give its blockId.")
    if arguments.block_id is None:
        return arguments.src or arguments.svg or ""
    element = await element_of(call, arguments.block_id)
    found = element["kind"] == "image" and await load_image(call.services, call.canvas, element["src"])
    if not found:
        raise invalid(
            "WRONG_KIND", f"{quoted(arguments.block_id)} is no image block.", "get_workspace gives the types."
        )
    return found[0]


class AddBrandLogo(WriteArguments):
    logo: Annotated[Id, Meta(description="An id or a variant. By default the primary one.")] | None = None
    x: Coordinate | None = None
    y: Coordinate | None = None
    width: Annotated[float, Meta(gt=0, le=1_000_000)] = 160


@tool("blocks")
async def add_brand_logo(call: Call, arguments: AddBrandLogo) -> Record:
    """Place a logo of the brand kit as an image block, in its own proportions."""

    async def copied() -> tuple[str, StoredImage]:
        shelf = await Shelf.of(call.services, call.caller, call.canvas)
        logo = logo_named(await shelf.kit(), arguments.logo)
        src = await store_image(call.services, call.canvas, await shelf.image(logo))
        return logo.name, StoredImage(src, logo.width, logo.height)

    name, image = await recorded("logo", copied, tuple[str, StoredImage])
    kind, ratio = type_named("image"), image.width / image.height
    # Both sides are kept within an image block's limits at once, since clamping one alone would stretch the logo.
    least, most = max(kind.min_size[0], kind.min_size[1] * ratio), min(kind.max_size[0], kind.max_size[1] * ratio)
    width = rounded(min(max(arguments.width, least), most))
    fields = {"x": arguments.x, "y": arguments.y, "width": width, "height": rounded(width / ratio)}
    answer = await add(
        call,
        kind,
        {"src": image.src, "fit": "contain"},
        fields | {"name": "".join(sign if sign >= " " else " " for sign in name)},
    )
    clamped = [{"property": "width", "given": rounded(arguments.width), "used": width}]
    return answer | ({"clamped": clamped} if width != rounded(arguments.width) else {})
