"""Markup, styles and a script, which run in a frame with no access to the editor or the network."""

import re
from typing import Annotated

from msgspec import Meta

from impasto.canvas.drawing import Font, Label, Mark, Path, Picture, Typesetter, rounded_rectangle
from impasto.canvas.geometry import Box
from impasto.canvas.kinds.base import Element, Kind
from impasto.canvas.values import Color, Length, Name, Record

MAX_SOURCE = 512 * 1024
PARTS = ("html", "css", "js")

_WORDS = 2_000
_TAG = re.compile(r"<[^<>]*+>")
_CONTENT = re.compile(r'^// @var [\w$]++:(?:string|array) = [\["]*+(.*?)["\]]{0,2}$', re.MULTILINE)

Source = Annotated[str, Meta(max_length=MAX_SOURCE, pattern=r"^[^\x00]*$")]


class HtmlFields(Element):
    internal = ("fill", "stroke", "text", *PARTS, "autoRefresh", "icons")

    width: Length = 400
    height: Length = 300
    stroke: Color = "none"
    html: Source = ""
    css: Source = ""
    js: Source = ""
    allow_scripts: bool = True
    auto_refresh: Annotated[bool, Meta(description="The code editor saves while someone types.")] = True
    icons: Annotated[
        dict[Name, Annotated[str, Meta(max_length=32_768, pattern=r"^[^\x00]*$")]],
        Meta(max_length=50, description="The SVG of each icon of a pack that its CSS names."),
    ] = {}


class Html(Kind):
    name = "html"
    fields = HtmlFields

    def words(self, element: Record) -> str:
        texts = (*_CONTENT.findall(element.get("js", "")), _TAG.sub(" ", element.get("html", "")))
        return " ".join(" ".join(texts).split())[:_WORDS]

    def has_ink(self, element: Record) -> bool:
        return bool(element["html"].strip() and min(element["width"], element["height"]) >= 2)

    def draw(self, element: Record, typeset: Typesetter) -> list[Mark]:
        """Whoever makes a picture has Chromium draw the block first, and adds `shot`, the key of that image."""
        box = Box(0, 0, element["width"], element["height"])
        if "shot" in element:
            return [Picture(element["shot"], box)]
        font = Font("sans", max(4, min(28, box.width / 16, box.height / 6)), False)
        words = "\n".join(filter(None, ("HTML block", element["name"][:40], element.get("undrawn"))))
        block = typeset(words, font, box.width * 0.9)
        room = Box(box.width * 0.05, (box.height - block.height) / 2, box.width * 0.9, block.height)
        edge = Path(rounded_rectangle(box.width, box.height, 8), "#f1f3f5", "#868e96", 2, (8, 6))
        return [edge, Label(block, font, "#495057", room, "center")]
