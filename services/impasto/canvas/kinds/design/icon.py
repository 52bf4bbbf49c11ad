"""An icon of Font Awesome Free, or of an installed pack."""

import re
from functools import cache
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from impasto.canvas.drawing import Embedded, Mark, Path, Typesetter
from impasto.canvas.geometry import Box
from impasto.canvas.kinds.base import INK, Element, Kind
from impasto.canvas.kinds.design.parts import PLACEHOLDER, slab
from impasto.canvas.kinds.design.path_data import stretched
from impasto.canvas.lookup import did_you_mean
from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.values import Color, Length, Name, Record, is_clear, is_faint

if TYPE_CHECKING:
    from fontawesome_free_pack import Icon as Glyph

MAX_ART = 16 * 1024


@cache
def font_awesome() -> dict[str, "Glyph"]:
    """By the names that react-icons gives them: FaHouse, FaRegHeart for an outline, FaGithub."""
    import fontawesome_free_pack

    glyphs = [glyph for name, glyph in vars(fontawesome_free_pack).items() if name.isupper()]
    return {name_of(glyph.slug, glyph.family == "regular"): glyph for glyph in glyphs}


def name_of(slug: str, is_outline: bool = False) -> str:
    return f"Fa{'Reg' * is_outline}{''.join(word.capitalize() for word in slug.split('-'))}"


class IconFields(Element):
    internal = ("icon", "art", "text", "stroke")

    width: Length = 120
    height: Length = 120
    stroke: Color = "none"
    color: Color = INK
    icon: Annotated[Name, Meta(description="A name from search_icons, such as FaRocket.")] = "FaRocket"
    art: Annotated[
        str,
        Meta(
            max_length=MAX_ART,
            pattern=r"^[^\x00]*$",
            description="The SVG of an icon that is not Font Awesome's, kept with it.",
        ),
    ] = ""
    padding: Annotated[float, Meta(ge=0, le=1000, description="Between the icon and the edge of its fill.")] = 0


class Icon(Kind):
    name = "icon"
    fields = IconFields

    def stored_form(self, element: Record | None, fields: Record) -> Record:
        name = fields.get("icon")
        if not isinstance(name, str) or fields.get("art"):
            return fields
        if name not in font_awesome():
            hint = f"{did_you_mean(name, font_awesome())}add_block takes the icons of installed packs too."
            raise invalid("UNKNOWN_ICON", f"Font Awesome has no icon {quoted(name)}.", hint)
        return fields | {"art": ""} if element and element.get("art") else fields

    def words(self, element: Record) -> str:
        return str(element.get("icon", self.schema.defaults["icon"]))

    def has_ink(self, element: Record) -> bool:
        return min(element["width"], element["height"]) - 2 * element["padding"] >= 2 and not is_faint(element["color"])

    def draw(self, element: Record, typeset: Typesetter) -> list[Mark]:
        box = Box(0, 0, element["width"], element["height"])
        marks: list[Mark] = [] if is_clear(element["fill"]) else [slab(box, 0, element["fill"])]
        room = box.grown(-element["padding"])
        if min(room.width, room.height) < 1:
            return marks
        if element["art"]:
            arguments = element["art"], element["color"], room.width, room.height
            return [*marks, Embedded("impasto.render.icons:tinted", arguments, room)]
        if (glyph := font_awesome().get(element["icon"])) is None:
            return [*marks, slab(room, 0, PLACEHOLDER)]
        scale = min(room.width / glyph.width, room.height / glyph.height)
        width, height = glyph.width * scale, glyph.height * scale
        place = Box(room.centre[0] - width / 2, room.centre[1] - height / 2, width, height)
        data = "".join(re.findall(r' d="([^"]*)"', glyph.svg))
        return [*marks, Path(stretched(data, (glyph.width, glyph.height), place), element["color"])]
