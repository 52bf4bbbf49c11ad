"""An SVG path, or a pen stroke with pressures, stretched from its own view to its box."""

from typing import Annotated

from msgspec import Meta
from perfect_freehand import get_stroke

from impasto.canvas.drawing import Mark, Path, Typesetter, polyline, stroked
from impasto.canvas.geometry import Box
from impasto.canvas.kinds.base import Kind, Stroked
from impasto.canvas.kinds.design.parts import PLACEHOLDER, slab
from impasto.canvas.kinds.design.path_data import segments, stretched
from impasto.canvas.refusal import Refusal
from impasto.canvas.values import Extent, Fraction, Record

MAX_DATA, MAX_SAMPLES = 20_000, 5_000

_Place = Annotated[float, Meta(ge=-1_000_000, le=1_000_000)]


class DrawingFields(Stroked):
    internal = ("text", "radius")

    stroke_width: Annotated[float, Meta(ge=0, le=200)] = 6
    data: Annotated[str, Meta(max_length=MAX_DATA, pattern=r"^[^\x00]*$", description="SVG path data.")] = ""
    samples: Annotated[
        list[tuple[_Place, _Place, Fraction]],
        Meta(max_length=MAX_SAMPLES, description="A pen's x, y and pressure. They are drawn if there is no data."),
    ] = []
    view_width: Annotated[Extent, Meta(description="The size that the data or samples are drawn for.")] = 100
    view_height: Extent = 100
    thinning: Annotated[Fraction, Meta(description="How much the pen's pressure changes the width.")] = 0.5
    closed: bool = False


class Drawing(Kind):
    name = "drawing"
    fields = DrawingFields

    def stored_form(self, element: Record | None, fields: Record) -> Record:
        if isinstance(fields.get("data"), str) and len(fields["data"]) <= MAX_DATA:
            list(segments(fields["data"]))
        return fields

    def has_ink(self, element: Record) -> bool:
        return bool(element["data"].strip() or element["samples"]) and super().has_ink(element)

    def draw(self, element: Record, typeset: Typesetter) -> list[Mark]:
        box, view = Box(0, 0, element["width"], element["height"]), (element["viewWidth"], element["viewHeight"])
        if element["data"].strip():
            try:
                data = stretched(element["data"], view, box) + "Z" * element["closed"]
            except Refusal:  # A person may have left it broken.
                return [slab(box, 0, PLACEHOLDER)]
            return [stroked(element, data, element["fill"])]
        samples = [(x * box.width / view[0], y * box.height / view[1], force) for x, y, force in element["samples"]]
        if not samples:
            return [slab(box, 0, PLACEHOLDER)]
        samples += samples[:1] * element["closed"]
        size, thinning = element["strokeWidth"], element["thinning"]
        outline = get_stroke(samples, size=size, thinning=thinning, streamline=0, simulate_pressure=False, last=True)
        inside = Path(polyline([sample[:2] for sample in samples]) + "Z", element["fill"])
        return [inside, Path(polyline(outline) + "Z", element["stroke"])] if outline else [inside]
