"""A QR code of its text."""

from functools import lru_cache
from itertools import groupby
from typing import Annotated

from msgspec import Meta

from impasto.canvas.drawing import Font, Mark, Path, Typesetter
from impasto.canvas.geometry import Box
from impasto.canvas.kinds.base import Element, Kind
from impasto.canvas.kinds.design.parts import caption, centred_square, slab
from impasto.canvas.refusal import invalid
from impasto.canvas.values import Color, Length, Record

MAX_BYTES = 2331
"""What the largest code holds at error correction level M."""
QUIET_ZONE = 4
"""The clear modules that the standard asks for at each side."""


class QrFields(Element):
    internal = ("stroke",)

    width: Length = 150
    height: Length = 150
    fill: Color = "#ffffff"
    stroke: Color = "none"
    color: Color = "#000000"
    radius: Annotated[float, Meta(ge=0, le=10_000, description="Of its corners, as far as the code allows.")] = 8


@lru_cache(maxsize=64)
def _modules(text: str) -> tuple[bytearray, ...]:
    import segno

    return segno.make_qr(text, error="m", encoding="utf-8").matrix


class Qr(Kind):
    name = "qr"
    fields = QrFields

    def stored_form(self, element: Record | None, fields: Record) -> Record:
        if isinstance(text := fields.get("text"), str) and (size := len(text.encode())) > MAX_BYTES:
            reason = f"A QR code holds at most {MAX_BYTES:,} bytes, and this text has {size:,}."
            raise invalid("TOO_LARGE", reason, "Encode a link to it.")
        return fields

    def draw(self, element: Record, typeset: Typesetter) -> list[Mark]:
        box, text = Box(0, 0, element["width"], element["height"]), element["text"]
        square = centred_square(box.width, box.height)
        if not 0 < len(text.encode()) <= MAX_BYTES:
            note, font = "Too long" if text else "No text", Font("sans", max(1, square.width / 8), False)
            return [slab(box, element["radius"], element["fill"]), caption(note, font, element["color"], box, typeset)]
        rows = _modules(text)
        step = square.width / (len(rows) + 2 * QUIET_ZONE)
        inside, runs = square.grown(-QUIET_ZONE * step), []
        for number, row in enumerate(rows):
            x, top = inside.x, inside.y + number * step
            for is_dark, run in groupby(row):
                left, x = x, x + len(list(run)) * step
                runs += [f"M{left:.2f} {top:.2f}H{x:.2f}V{top + step:.2f}H{left:.2f}Z"] if is_dark else []
        radius = min(element["radius"], 2 * QUIET_ZONE * step)
        return [slab(box, radius, element["fill"]), Path("".join(runs), element["color"])]
