"""A picture, kept in the object store under its hash."""

from typing import Annotated, Literal

from msgspec import Meta

from impasto.canvas.drawing import Mark, Picture, Typesetter
from impasto.canvas.geometry import Box
from impasto.canvas.kinds.base import Element, Kind
from impasto.canvas.values import Color, Fraction, Record

_SOURCE = "An upload's hash. A tool also takes a data: or https: URL."
Source = Annotated[str, Meta(pattern=r"^([0-9a-f]{64})?$", max_length=64, description=_SOURCE)]


class ImageFields(Element):
    internal = ("src", "fill", "stroke", "text")

    stroke: Color = "none"
    src: Source = ""
    crop: Annotated[
        tuple[Fraction, Fraction, Fraction, Fraction],
        Meta(description="The part that shows: x, y, width and height, as fractions of the file."),
    ] = (0, 0, 1, 1)
    fit: Annotated[Literal["fill", "cover", "contain"], Meta(description="How that part meets the box.")] = "fill"
    focal_x: Annotated[Fraction, Meta(description="The point that stays in view.")] = 0.5
    focal_y: Fraction = 0.5
    zoom: Annotated[float, Meta(ge=1, le=4)] = 1


class Image(Kind):
    name = "image"
    fields = ImageFields

    def has_ink(self, element: Record) -> bool:
        return bool(element["src"]) and bool(min(element["width"], element["height"]) >= 2)

    def draw(self, element: Record, typeset: Typesetter) -> list[Mark]:
        box, focus = Box(0, 0, element["width"], element["height"]), (element["focalX"], element["focalY"])
        return [Picture(element["src"], box, element["crop"], element["fit"], focus, element["zoom"])]
